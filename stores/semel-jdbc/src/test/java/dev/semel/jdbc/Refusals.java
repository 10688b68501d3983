package dev.semel.jdbc;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.completed;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.store.StoreException;
import java.util.UUID;

/** What is expected of a database that can lose acknowledged writes. */
public final class Refusals {
    private Refusals() {}

    /** It is refused, also when it is assumed to be durable, and works once loss is allowed. */
    public static void assertLossy(Sandbox sandbox, String remedy) {
        try (HikariDataSource pool = sandbox.pool(2)) {
            for (boolean assumed : new boolean[] {false, true}) {
                assertThatThrownBy(() -> JdbcStore.builder(pool)
                                .assumeDurable(assumed)
                                .build()
                                .close())
                        .isInstanceOf(StoreException.class)
                        .hasMessageContainingAll(remedy, "allow-loss");
            }
            try (JdbcStore store = JdbcStore.builder(pool)
                    .allowLoss(true)
                    .timeout(Sandbox.LONG_TIMEOUT)
                    .build()) {
                completed(store, UUID.randomUUID().toString(), LONG, bytes(1));
            }
        }
    }
}
