package dev.semel.id;

import static dev.semel.id.IdException.Reason.COUNTER_WENT_BACK;
import static dev.semel.id.Ids.TIMEOUT;
import static dev.semel.id.Ids.assertRefused;
import static dev.semel.id.Ids.assertRising;
import static dev.semel.id.Ids.draw;
import static dev.semel.id.Ids.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.redis.RedisStore;
import dev.semel.store.Store;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.time.Duration;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What the manual says of a Redis that loses writes, on one that keeps nothing through a {@code kill -9}. */
class ForgetfulRedisTest {

    @AutoClose
    private PrivateServer redis;

    @AutoClose
    private Store store;

    @BeforeEach
    void start() {
        redis = PrivateServer.start(Server.REDIS, "--appendonly", "no");
        store = RedisStore.create(redis.endpoint().storeUrl() + "?allow-loss=true");
    }

    @Test
    void aSequenceThatSeesItsCounterGoBackStopsForGoodUntilItIsRestartedHigher() {
        Sequence witness = orders().strict().build();
        draw(witness::next, 3);

        redis.restart();

        assertThat(assertRefused(COUNTER_WENT_BACK, witness::next)).contains("from 3 to 0", "startAt");
        assertThat(orders().startAt(1000).build().next()).isEqualTo(1000);
        assertRefused(COUNTER_WENT_BACK, witness::next);
    }

    @Test
    void numbersInHandAreWithheldOnceAFetchAheadShowsTheLoss() {
        Sequence witness = orders().segmentSize(1000, 1000).build();
        draw(witness::next, 100);

        redis.restart();
        witness.next();

        Ids.awaitRefusal(COUNTER_WENT_BACK, witness::next);
    }

    @Test
    void aSequenceThatStartsAfterTheLossCannotKnowAndRepeatsNumbers() {
        long first = orders().build().next();

        redis.restart();

        assertThat(eventually(orders()::build).next()).isEqualTo(first);
    }

    @Test
    void aSnowflakeWhoseLeaseVanishedTakesItsOwnSlotAgainAndNotThatOfAnUnawareNeighbour() {
        TestClock clock = new TestClock();
        Snowflake.Builder node =
                Snowflake.builder(store).lease(Duration.ofMinutes(10)).maxWait(TIMEOUT);
        try (Snowflake unaware = node.build();
                Snowflake ids = node.clock(clock).build()) {
            long before = ids.next();

            redis.restart();
            clock.move(Duration.ofHours(1));
            long after = ids.next();

            assertRising(before, after);
            assertThat(ids.layout().decode(unaware.next()).worker()).isZero();
            assertThat(ids.layout().decode(after).worker()).isOne();
        }
    }

    private Sequence.Builder orders() {
        return Sequence.builder(store, "orders").maxWait(TIMEOUT);
    }
}
