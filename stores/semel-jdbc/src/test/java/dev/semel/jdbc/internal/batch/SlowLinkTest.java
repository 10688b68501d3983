package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.store.Write;
import dev.semel.testing.Server;
import dev.semel.testing.SlowLink;
import java.sql.SQLException;
import java.util.concurrent.CompletionStage;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A result that takes far longer to cross the link than any test waits must not hold up small ones. */
class SlowLinkTest {
    private static final int LARGE = 3 << 20;
    private static final long BITS_PER_SECOND = 1_000_000;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void smallCallsOvertakeALargeWriteAndALargeRead(Backend backend) {
        try (Sandbox sandbox = backend.create()) {
            Write stored = completed(sandbox.store(), "stored", LONG, bytes(LARGE));
            for (boolean writes : new boolean[] {true, false}) {
                SlowLink link = new SlowLink(sandbox.database().port(), BITS_PER_SECOND);
                try (Sandbox far =
                        Sandbox.at(sandbox.database().via(link.port()).jdbcUrl())) {
                    JdbcStore store = far.store(far.pool(3));
                    far.own(link);
                    Write claim = claimed(store, "large " + writes);
                    long before = link.bytesCarried();

                    CompletionStage<?> large = writes
                            ? store.replace(claim.stamp(), completion(claim, LONG, bytes(LARGE)))
                            : store.read(stored.id());
                    eventually().until(() -> link.bytesCarried() > before + 30_000);
                    completed(store, "small " + writes, LONG, bytes(100));

                    assertThat(link.bytesCarried() - before).isLessThan(LARGE);
                    assertThat(large.toCompletableFuture()).isNotDone();
                }
            }
        }
    }

    @Test
    void aLargeResultWaitsForNoSecondConnectionFromAPoolOfOne() {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            HikariDataSource pool = sandbox.pool(1, config -> config.setConnectionTimeout(120_000));
            JdbcStore store = sandbox.store(pool);
            claimed(store, "running");

            completed(store, "large", LONG, bytes(1 << 20));

            assertThat(pool.getHikariPoolMXBean().getThreadsAwaitingConnection())
                    .isZero();
        }
    }

    @Test
    void aLargeResultSharesTheOneConnectionWhenThePoolHasNoOther() throws SQLException {
        try (Sandbox sandbox = Sandbox.on(Server.POSTGRESQL)) {
            HikariDataSource pool = sandbox.pool(2);
            JdbcStore store = sandbox.store(pool);
            sandbox.own(pool.getConnection());

            Write stored = completed(store, "large", LONG, bytes(LARGE));

            assertThat(get(store.read(stored.id())).orElseThrow().payload()).isEqualTo(stored.payload());
        }
    }
}
