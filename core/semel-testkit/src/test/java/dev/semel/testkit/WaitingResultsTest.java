package dev.semel.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.store.MemoryStore;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Results that the store will not take. */
class WaitingResultsTest {
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(60);
    private static final int MEBIBYTE = 1 << 20;

    @Test
    void aLargeResultWhoseWriteKeepsGoingUnansweredIsRecordedWithoutItsBody() {
        assertThat(isReplayedAfter(Fault.LOSE_REQUEST, MEBIBYTE)).isFalse();
    }

    @Test
    void aSmallResultIsKeptHoweverOftenItsWriteGoesUnanswered() {
        assertThat(isReplayedAfter(Fault.LOSE_REQUEST, 1_000)).isTrue();
    }

    @Test
    void aLargeResultIsKeptThroughAnOutage() {
        assertThat(isReplayedAfter(Fault.REFUSE, MEBIBYTE)).isTrue();
    }

    @Test
    void aLargeResultIsKeptWhileTheStoreAnswersReadsAndHoldsEveryWrite() {
        FaultyStore store = FaultyStore.around(MemoryStore.create());
        try (Semel semel = Semel.builder(store).build()) {
            Operation<byte[]> export = semel.operation("export", Codec.bytes()).build();
            List<Request> writes = List.of(Request.COMPLETE, Request.REMOVE);
            writes.forEach(write -> store.failAll(write, Fault.LOSE_REQUEST));

            export.runAsync(Call.of("k"), attempt -> CompletableFuture.completedFuture(new byte[MEBIBYTE]));
            await().atMost(LONG_ENOUGH)
                    .until(() -> writes.stream().mapToInt(store::count).sum() >= 5);
            store.restore();

            await().atMost(LONG_ENOUGH).until(() -> export.status(Call.of("k")).state() == State.COMPLETED);
            assertThat(export.status(Call.of("k")).result()).isPresent();
        }
    }

    @Test
    void resultsThatWaitForTheStoreTakeOnlyAPartOfTheHeap() {
        try (Child child = ChildJvm.of(Outage.class)
                .options("-Xmx96m", "-XX:+ExitOnOutOfMemoryError")
                .start()) {
            assertThat(child.awaitExit()).isZero();
            assertThat(child.lines()).contains("completed 200", "the first is replayed: true");
        }
    }

    private static boolean isReplayedAfter(Fault fault, int bytes) {
        FaultyStore store = FaultyStore.around(MemoryStore.create());
        try (Semel semel = Semel.builder(store).build()) {
            Operation<byte[]> export = semel.operation("export", Codec.bytes()).build();
            for (int i = 0; i < 4; i++) {
                store.failNext(Request.COMPLETE, fault);
            }

            assertThat(export.run(Call.of("k"), attempt -> new byte[bytes])).hasSize(bytes);

            await().atMost(LONG_ENOUGH).until(() -> export.status(Call.of("k")).state() == State.COMPLETED);
            return export.status(Call.of("k")).result().isPresent();
        }
    }

    /** Ends 200 calls with 1 MiB each, eight at a time, while the store takes no completion. */
    static final class Outage {
        public static void main(String[] arguments) {
            FaultyStore store = FaultyStore.around(MemoryStore.create());
            Semel semel =
                    Semel.builder(store).storeTimeout(Duration.ofMillis(50)).build();
            Operation<byte[]> export = semel.operation("export", Codec.bytes()).build();
            store.failAll(Request.COMPLETE, Fault.REFUSE);
            for (int from = 0; from < 200; from += 8) {
                List<CompletableFuture<Outcome<byte[]>>> calls = IntStream.range(from, from + 8)
                        .mapToObj(i -> export.runAsync(
                                        Call.of("k" + i),
                                        attempt -> CompletableFuture.completedFuture(new byte[MEBIBYTE]),
                                        Operation.inline())
                                .toCompletableFuture())
                        .toList();
                calls.forEach(CompletableFuture::join);
            }
            store.restore();
            semel.close();
            System.out.println("completed "
                    + semel.records().list(State.COMPLETED, null, 1_000).items().size());
            System.out.println("the first is replayed: "
                    + export.status(Call.of("k0")).result().isPresent());
        }
    }
}
