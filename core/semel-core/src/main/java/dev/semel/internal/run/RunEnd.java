package dev.semel.internal.run;

import dev.semel.Outcome;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.store.RecordId;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Makes an owner's last write, once its work has ended. Each stage completes when the record is written, or after the
 * write timeout. In that case the write goes on in the background, and the caller still gets its own outcome.
 */
public record RunEnd<T extends @Nullable Object>(OperationDefinition<T> operation, LeaseHolder holder) {
    private static final CompletableFuture<Void> DONE = CompletableFuture.allOf();

    /** Completes the record: the work returned, or threw a rejection. */
    public CompletableFuture<Outcome<T>> complete(Outcome<T> outcome) {
        List<Transition> choices = operation.codec().choices(outcome, operation.subject(holder.id())).stream()
                .map(StateMachine::complete)
                .toList();
        return answer(outcome, () -> holder.end(choices).thenCompose(stored -> stored ? DONE : reportConflict()));
    }

    /** Releases the record: the work threw, and had no effect that is still unrecorded. */
    public CompletableFuture<Outcome<T>> release(Outcome.Failed<T> failed) {
        return answer(failed, () -> holder.end(List.of(StateMachine.release(RunningAttempt.causeOf(failed.cause())))));
    }

    /** Leaves the record in doubt: the work threw {@code thrown}, after an effect had failed with {@code cause}. */
    public CompletableFuture<Outcome<T>> doubt(Throwable thrown, Throwable cause) {
        Transition stop = StateMachine.stop(RunningAttempt.causeOf(cause));
        return answer(
                new Outcome.Failed<>(thrown, true),
                () -> holder.end(List.of(stop)).thenCompose(stored -> {
                    if (stored) {
                        return report(operation.events()::fellIntoDoubt);
                    }
                    // Under a live lease, another writer can have come in only after this write, whose reply was lost.
                    return holder.mayHaveLapsed() ? reportConflict() : DONE;
                }));
    }

    public CompletableFuture<Void> reportConflict() {
        return report(operation.events()::conflict);
    }

    /** Listeners must not run on the store's thread. */
    private CompletableFuture<Void> report(BiConsumer<RecordId, RecordData> event) {
        return CompletableFuture.runAsync(
                () -> event.accept(holder.id(), holder.data()),
                operation.engine().scheduler().background());
    }

    private <V> CompletableFuture<Outcome<T>> answer(Outcome<T> outcome, Callable<CompletableFuture<V>> write) {
        return operation.store().send(operation.store().writeTimeout(), write).handle((written, failure) -> outcome);
    }
}
