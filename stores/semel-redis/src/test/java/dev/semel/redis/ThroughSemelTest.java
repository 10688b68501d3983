package dev.semel.redis;

import static dev.semel.redis.Fixtures.LONG;
import static dev.semel.redis.Fixtures.eventually;
import static dev.semel.redis.Fixtures.newPrefix;
import static dev.semel.redis.Fixtures.url;
import static dev.semel.redis.Fixtures.withLongTimeout;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Semel;
import dev.semel.StoreUnavailableException;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** What an application sees. */
class ThroughSemelTest {
    private final AtomicInteger runs = new AtomicInteger();
    private Relay relay;
    private RedisStore store;
    private Semel semel;
    private Operation<String> pay;

    @BeforeEach
    void open() {
        relay = Relay.to(Server.REDIS.host(), Server.REDIS.port());
        store = withLongTimeout(url(relay.port())).keyPrefix(newPrefix()).build();
        semel = Semel.builder(store)
                .lease(LONG)
                .storeTimeout(Duration.ofSeconds(30))
                .sweepInterval(Duration.ofHours(1))
                .build();
        pay = semel.operation("pay", Codec.string()).build();
    }

    @AfterEach
    void close() {
        if (semel != null) {
            semel.close();
            store.close();
            relay.close();
        }
    }

    @Test
    void aFirstCallCostsTwoRoundTripsAndAReplayOne() {
        // A check of the server's settings may fall into one try.
        eventually(() -> {
            Call call = Call.of("key " + System.nanoTime());
            relay.resetRoundTrips();

            assertThat(pay.run(call, attempt -> "first")).isEqualTo("first");
            assertThat(relay.roundTrips()).isEqualTo(2);

            assertThat(pay.run(call, attempt -> "second")).isEqualTo("first");
            assertThat(relay.roundTrips()).isEqualTo(3);
        });
    }

    @Test
    void aLostReplyToAClaimEndsInOneRunAndNoDoubt() {
        Future<Void> lost = relay.onNextRequest("EVAL", Relay.Fault.dropReply());

        eventually(() -> assertThat(pay()).isEqualTo("receipt 1"));

        assertThat(lost).isDone();
        assertThat(runs).hasValue(1);
    }

    @Test
    void aLostReplyToACompletionStillGivesTheResultAndItsReplay() {
        AtomicReference<Future<Void>> lost = new AtomicReference<>();

        String receipt = pay.run(Call.of("key"), attempt -> {
            lost.set(relay.onNextRequest("EVAL", Relay.Fault.dropReply()));
            return "the first receipt";
        });

        assertThat(lost.get()).isDone();
        assertThat(pay()).isEqualTo(receipt);
        assertThat(runs).hasValue(0);
        assertThat(semel.conflicts()).isZero();
    }

    @Test
    void whileRedisIsAwayNothingRuns() {
        relay.refuse();

        assertThatExceptionOfType(StoreUnavailableException.class).isThrownBy(this::pay);
        assertThat(runs).hasValue(0);

        relay.restore();
        eventually(() -> assertThat(pay()).isEqualTo("receipt 1"));
    }

    private String pay() {
        return pay.run(Call.of("key"), attempt -> "receipt " + runs.incrementAndGet());
    }
}
