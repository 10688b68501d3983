package dev.semel.id;

import static dev.semel.id.IdException.Reason.STORE_UNAVAILABLE;
import static dev.semel.id.Ids.SHORT_WAIT;
import static dev.semel.id.Ids.assertRefused;
import static dev.semel.id.Ids.assertRising;
import static dev.semel.id.Ids.draw;
import static dev.semel.id.Ids.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Real connections that break and come back. */
class NetworkOutageTest {

    @Test
    void generatorsOnRedisUseWhatTheyHoldThenRefuseThenRecover() {
        try (Relay relay = Relay.to(Server.REDIS.host(), Server.REDIS.port());
                Store store = RedisStore.create(
                        Server.REDIS.endpoint().via(relay.port()).storeUrl())) {
            goThroughAnOutage(store, relay);
        }
    }

    @Test
    void generatorsOnPostgresqlUseWhatTheyHoldThenRefuseThenRecover() {
        try (Database database = Server.POSTGRESQL.freshDatabase();
                Relay relay = Relay.to(database.host(), database.port());
                HikariDataSource pool = new HikariDataSource()) {
            pool.setJdbcUrl(database.via(relay.port()).jdbcUrl());
            pool.setMaximumPoolSize(2);
            try (Store store = JdbcStore.create(pool)) {
                goThroughAnOutage(store, relay);
            }
        }
    }

    private static void goThroughAnOutage(Store store, Relay relay) {
        String namespace = UUID.randomUUID().toString();
        TestClock clock = new TestClock();
        Sequence sequence = Sequence.builder(store, "orders")
                .namespace(namespace)
                .segmentSize(10_000, 10_000)
                .maxWait(SHORT_WAIT)
                .build();
        long first = eventually(sequence::next);
        try (Snowflake ids = Snowflake.builder(store)
                .namespace(namespace)
                .clock(clock)
                .lease(Duration.ofMinutes(10))
                .maxWait(SHORT_WAIT)
                .build()) {
            relay.refuse();

            assertThat(draw(sequence::next, (int) (10_000 - first))).endsWith(10_000);
            assertRefused(STORE_UNAVAILABLE, sequence::next);
            clock.move(Duration.ofMinutes(10));
            long during = ids.next();
            clock.move(1);
            assertRefused(STORE_UNAVAILABLE, ids::next);

            relay.restore();

            assertRising(10_000, eventually(sequence::next));
            assertRising(during, eventually(ids::next));
        }
    }
}
