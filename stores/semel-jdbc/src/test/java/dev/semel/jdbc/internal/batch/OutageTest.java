package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completion;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.failureOf;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.StoreUnavailableException;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.Write;
import dev.semel.testing.PrivateServer;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(
        value = Backend.class,
        names = {"POSTGRESQL", "MYSQL", "MARIADB"})
class OutageTest {
    private static final Duration BRIEF = Duration.ofSeconds(1);

    /** Far beyond the store's time-out, and short of the 30 s for which the pool would block. */
    private static final Duration BOUND = Duration.ofSeconds(20);

    @Parameter
    Backend backend;

    private final AtomicInteger runs = new AtomicInteger();

    @Test
    void aKilledServerMeansRefusalsUntilItIsBackWithEveryRecord() {
        try (PrivateServer server = PrivateServer.start(backend.server());
                Sandbox sandbox = Sandbox.at(server.endpoint().jdbcUrl())) {
            Operation<String> pay = operation(sandbox, storeWithin(sandbox, BRIEF));
            eventually().until(() -> pay.tryRun(Call.of("before"), attempt -> "first") instanceof Outcome.Completed);

            server.kill();
            long start = System.nanoTime();
            for (String key : new String[] {"during", "still"}) {
                assertThatThrownBy(() -> pay.run(Call.of(key), attempt -> charge()))
                        .isInstanceOf(StoreUnavailableException.class);
            }
            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(BOUND);
            assertThat(runs).hasValue(0);

            server.restart();
            eventually().until(() -> pay.tryRun(Call.of("during"), attempt -> charge()) instanceof Outcome.Completed);
            eventually()
                    .ignoreExceptions()
                    .until(() -> pay.run(Call.of("before"), attempt -> "second"), "first"::equals);
            assertThat(runs).hasValue(1);
        }
    }

    @Test
    void aSilentNetworkEndsEveryOperationInTimeAndTheStoreRecoversAlone() {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            JdbcStore store = storeWithin(sandbox, BRIEF);
            awaitWorking(store);

            relay.blackHole();
            long start = System.nanoTime();
            Kind sent = failureOf(store.claim(claim("sent"))).kind();
            Kind queued = failureOf(store.claim(claim("queued"))).kind();
            Kind read = failureOf(store.read(Writes.id("sent"))).kind();

            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(BOUND);
            assertThat(sent).isEqualTo(Kind.UNKNOWN);
            assertThat(read).isEqualTo(Kind.NOT_APPLIED);
            relay.restore();
            awaitWorking(store);
            if (queued == Kind.NOT_APPLIED) {
                eventually()
                        .ignoreExceptions()
                        .until(() -> get(store.read(Writes.id("queued"))).isEmpty());
            }
        }
    }

    @Test
    void aServerThatFreezesUnderALargeWriteDoesNotWedgeTheStore() {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            JdbcStore store = storeWithin(sandbox, BRIEF);
            awaitWorking(store);
            Write claim = claim("large");

            // The relay reads no more of this request, so the driver blocks in a write, which has no time-out.
            relay.onNextRequest("large", Relay.Fault.delayRequest(LONG));
            Kind kind = failureOf(store.replace(claim.stamp(), completion(claim, LONG, bytes(12 << 20))))
                    .kind();

            assertThat(kind).isEqualTo(Kind.UNKNOWN);
            awaitWorking(store);
        }
    }

    @Test
    void aWriteWhoseReplyIsLostIsUnknownAndWasApplied() {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            JdbcStore store = sandbox.store();
            claimed(store, "holds the connection");
            Write claim = claim("lost");

            relay.onNextRequest("lost", Relay.Fault.dropReply());

            assertThat(failureOf(store.claim(claim)).kind()).isEqualTo(Kind.UNKNOWN);
            eventually()
                    .ignoreExceptions()
                    .until(() -> get(store.read(claim.id())).isPresent());
        }
    }

    @Test
    void aClaimWhoseReplyIsLostRunsOnceAndLeavesNoDoubt() {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            Operation<String> pay = operation(sandbox, sandbox.store());

            Future<Void> lost = relay.onNextRequest("the key", Relay.Fault.dropReply());
            eventually().until(() -> pay.tryRun(Call.of("the key"), attempt -> charge()) instanceof Outcome.Completed);

            assertThat(lost).isDone();
            assertThat(runs).hasValue(1);
        }
    }

    @Test
    void aCompletionWhoseReplyIsLostStillGivesItsResultAndIsReplayed() {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            Operation<String> pay = operation(sandbox, sandbox.store());
            AtomicReference<Future<Void>> lost = new AtomicReference<>();

            String first = pay.run(Call.of("key"), attempt -> {
                lost.set(relay.onNextRequest("receipt", Relay.Fault.dropReply()));
                return charge();
            });

            assertThat(lost.get()).isDone();
            eventually()
                    .ignoreExceptions()
                    .until(() -> pay.status(Call.of("key")).state() == State.COMPLETED);
            assertThat(pay.run(Call.of("key"), attempt -> charge())).isEqualTo(first);
            assertThat(runs).hasValue(1);
        }
    }

    private String charge() {
        return "receipt " + runs.incrementAndGet();
    }

    private static JdbcStore storeWithin(Sandbox sandbox, Duration timeout) {
        return sandbox.own(JdbcStore.builder(sandbox.pool(2)).timeout(timeout).build());
    }

    /** The engine waits longer than the store, so it is the store's bound that these tests see. */
    private static Operation<String> operation(Sandbox sandbox, JdbcStore store) {
        return sandbox.own(
                        Semel.builder(store).storeTimeout(Sandbox.LONG_TIMEOUT).build())
                .operation("pay", Codec.string())
                .build();
    }

    private static void awaitWorking(JdbcStore store) {
        eventually()
                .ignoreExceptions()
                .until(() ->
                        get(store.claim(claim(UUID.randomUUID().toString()))).isEmpty());
    }
}
