package dev.semel.internal.run;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.internal.call.LeaseSettings;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.InFlight;
import dev.semel.internal.runtime.ResolverLimit;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.internal.runtime.SystemScheduler;
import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class LeasedRunTest {
    private final MemoryStore memory = MemoryStore.create();
    private final Events events = new Events(List.of(), any -> null);
    private final StoreClient store = new StoreClient(memory, Duration.ofMinutes(1), SystemScheduler.SHARED, events);
    private final OperationDefinition<String> definition = new OperationDefinition<>(
            new Engine("default", null, store, new InFlight(10), events, new ResolverLimit()),
            "pay",
            RecordKind.LEASED,
            new OutcomeCodec<>(Codec.string(), List.of(), 100, null),
            Duration.ofDays(1),
            Duration.ZERO,
            LeaseSettings.ofTransactions(Duration.ofMinutes(1)));

    @Test
    void aRunStartsFromARecordWithoutItsCallAndOnlyOnce() {
        try (memory;
                Semel semel = Semel.builder(memory).build()) {
            Operation<String> pay = semel.operation("pay", Codec.string()).build();
            Call call = Call.of("key").caller("alice").payload("coffee").credential(new byte[] {1});
            Outcome<String> first = pay.tryRun(call, attempt -> {
                throw new IllegalStateException(attempt.downstreamKey());
            });
            String downstreamKey = ((Outcome.Failed<String>) first).cause().getMessage();
            DecodedRecord found = store.await(store.read(Digests.recordId("default", "pay", "alice", "", "key")))
                    .orElseThrow();

            assertThat(takeOver(found)).isEqualTo(new Outcome.Completed<>(downstreamKey, false));

            assertThat(pay.tryRun(call, attempt -> "again")).isEqualTo(new Outcome.Completed<>(downstreamKey, true));
            assertThat(takeOver(found)).isInstanceOf(Outcome.Refused.class);
        }
    }

    private Outcome<String> takeOver(DecodedRecord found) {
        CompletableFuture<Optional<DecodedRecord>> lost = new CompletableFuture<>();
        LeasedRun<String> run = new LeasedRun<>(
                definition,
                found.id(),
                CallExecutor.Inline.EXECUTOR,
                (holder, rerun) -> new PlainRun<>(definition, holder, rerun).run(RunningAttempt::downstreamKey),
                (same, left) -> lost.complete(left));
        lost.thenRun(() -> run.refuse(Errors.inProgress("the record")));
        return run.start(() -> run.takeOver(found)).join();
    }
}
