package dev.semel.jdbc.internal.batch;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.eventually;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.WaitingThread;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.BlockingDataSource;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Payments;
import dev.semel.jdbc.Sandbox;
import dev.semel.store.Write;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A synchronous caller without company sends its own statements. */
class LoneCallerTest {
    private static final Duration BRIEF = Duration.ofSeconds(1);

    /** Far beyond the engine's timeout, and short of the store's. */
    private static final Duration BOUND = Duration.ofSeconds(30);

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "PGBOUNCER", "MYSQL", "MARIADB"})
    void aLoneCallerSendsBothWritesItselfAndAnAsynchronousOneNeither(Server server) {
        try (Sandbox sandbox = Sandbox.on(server)) {
            Relay relay = sandbox.relay();
            Operation<String> pay = new Payments(sandbox, sandbox.store()).leased;
            Thread caller = Thread.currentThread();
            AtomicInteger sentByCaller = new AtomicInteger();
            relay.onEveryRequest(() -> {
                sentByCaller.addAndGet(isSending(caller) ? 1 : 0);
                return Relay.Fault.none();
            });

            // The store's thread takes a turn with the connection now and then.
            eventually().until(() -> {
                sentByCaller.set(0);
                pay.run(newCall(), attempt -> "paid");
                return sentByCaller.get() == 2;
            });

            sentByCaller.set(0);
            get(pay.runAsync(newCall(), attempt -> CompletableFuture.completedFuture("paid"), Operation.inline()));
            assertThat(sentByCaller).hasValue(0);
        }
    }

    @Test
    void aCallerIsNotUsedForWhatItsTimeoutCouldNotEnd() {
        try (Sandbox sandbox = Backend.MARIADB.create()) {
            JdbcStore store = sandbox.store();
            JdbcStore wrapped = sandbox.store(new BlockingDataSource(sandbox.pool(2)).dataSource);
            JdbcStore reconnecting =
                    sandbox.withDriver("mariadb:sequential", "").store();
            eventually().until(() -> callerSends(store, LONG, 100));

            for (int i = 0; i < 5; i++) {
                assertThat(callerSends(store, LONG, 100_000)).as("large").isFalse();
                assertThat(callerSends(store, BRIEF.dividedBy(2), 100))
                        .as("hurried")
                        .isFalse();
                assertThat(callerSends(wrapped, LONG, 100)).as("wrapped").isFalse();
                assertThat(callerSends(reconnecting, LONG, 100))
                        .as("reconnecting")
                        .isFalse();
            }
        }
    }

    @Test
    void aCallerIsNotUsedWhereConnectorJMayConnectAgain() {
        try (Sandbox sandbox = Backend.MYSQL.create()) {
            JdbcStore reconnecting = sandbox.with("&autoReconnect=true").store();

            for (int i = 0; i < 5; i++) {
                assertThat(callerSends(reconnecting, LONG, 100)).isFalse();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aCallerWhoseAnswerNeverComesIsRefusedInTheEnginesTimeAndItsKeyIsFreed(Backend backend) {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            Operation<String> pay = sandbox.own(
                            Semel.builder(sandbox.store()).storeTimeout(BRIEF).build())
                    .operation("pay", Codec.string())
                    .build();
            eventually().until(() -> pay.tryRun(newCall(), attempt -> "paid") instanceof Outcome.Completed);
            AtomicInteger runs = new AtomicInteger();

            relay.onNextRequest("unanswered", Relay.Fault.delayReply(LONG));
            long start = System.nanoTime();
            assertThatThrownBy(() -> pay.run(Call.of("unanswered"), attempt -> "run " + runs.incrementAndGet()))
                    .isInstanceOf(StoreUnavailableException.class);

            assertThat(Duration.ofNanos(System.nanoTime() - start)).isLessThan(BOUND);
            assertThat(runs).hasValue(0);
            eventually()
                    .ignoreExceptions()
                    .until(
                            () -> pay.run(Call.of("unanswered"), attempt -> "run " + runs.incrementAndGet()),
                            "run 1"::equals);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void anInterruptDuringTheClaimRunsNothingAndFreesTheKey(Backend backend) {
        try (Sandbox sandbox = backend.create()) {
            Relay relay = sandbox.relay();
            Payments node = new Payments(sandbox, sandbox.store());
            node.pay("warm-up");
            Thread caller = Thread.currentThread();
            AtomicBoolean first = new AtomicBoolean(true);
            relay.onEveryRequest(() -> {
                if (first.getAndSet(false)) {
                    caller.interrupt();
                }
                return Relay.Fault.none();
            });

            assertThatThrownBy(() -> node.pay("key")).isInstanceOf(CancellationException.class);

            assertThat(Thread.interrupted()).isTrue();
            assertThat(node.pay("key")).isEqualTo("charge 1 of key");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void callersThatComeAndGoOnTwoNodesRunEachKeyOnce(Backend backend) {
        long seed = Long.getLong("semel.seed", new Random().nextLong());
        try (Sandbox sandbox = backend.create()) {
            List<Payments> nodes =
                    List.of(new Payments(sandbox, sandbox.store()), new Payments(sandbox, sandbox.store()));

            getAll(IntStream.range(0, 6)
                    .mapToObj(caller -> CompletableFuture.runAsync(
                            () -> {
                                Random random = new Random(seed + caller);
                                // Callers end at different times, so the last ones are alone.
                                for (int key = 0; key < 25 * (caller + 1); key++) {
                                    nodes.get(random.nextInt(2)).payInTheEnd("key" + key);
                                }
                            },
                            work -> new Thread(work).start()))
                    .toList());

            assertThat(nodes.stream().flatMap(node -> node.charges.keySet().stream()))
                    .as("seed %d", seed)
                    .hasSize(150)
                    .doesNotHaveDuplicates();
            nodes.forEach(node ->
                    assertThat(node.charges.values()).as("seed %d", seed).allMatch(count -> count == 1));
        }
    }

    private static Call newCall() {
        return Call.of(UUID.randomUUID().toString());
    }

    private static boolean isSending(Thread thread) {
        return Arrays.stream(thread.getStackTrace())
                .anyMatch(frame -> frame.getClassName().equals(BatchSender.class.getName()));
    }

    private static boolean callerSends(JdbcStore store, Duration limit, int payloadBytes) {
        Write claim = claim(UUID.randomUUID().toString());
        Write write = new Write(claim.id(), claim.stamp(), false, LONG, claim.header(), bytes(payloadBytes));
        Thread caller = Thread.currentThread();
        AtomicBoolean started = new AtomicBoolean();
        return get(WaitingThread.lend(limit, () -> {
            var byCaller =
                    store.claim(write).thenApply(found -> started.get() && caller.equals(Thread.currentThread()));
            started.set(true);
            return byCaller;
        }));
    }
}
