package dev.semel.internal.run;

import dev.semel.Attempt;
import dev.semel.Outcome;
import dev.semel.internal.Threads;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends an owner's hold once its work has ended. Each stage completes when the record is written or, if the store is
 * failing, when the caller has waited long enough: the write goes on in the background, and the caller still hears how
 * its own work ended.
 */
public record RunEnd<T extends @Nullable Object>(OperationDefinition<T> operation, LeaseHolder hold) {

    private static final CompletableFuture<Void> DONE = CompletableFuture.allOf();

    /** The work returned, or threw a rejection. */
    public CompletableFuture<Outcome<T>> complete(Outcome<T> outcome) {
        String subject = operation.subject(PrintedId.keyOf(hold.id()));
        List<Transition> choices = operation.results().choices(outcome, subject).stream()
                .map(StateMachine::complete)
                .toList();
        return answer(outcome, () -> hold.end(choices).thenCompose(stored -> stored ? DONE : conflict()));
    }

    /** The work threw, and has had no effect that its record could still be told of. */
    public CompletableFuture<Outcome<T>> release(Outcome.Failed<T> failed) {
        return answer(failed, () -> hold.end(List.of(StateMachine.release(Attempt.causeOf(failed.cause())))));
    }

    /** The work threw, and may have had its effect. */
    public CompletableFuture<Outcome<T>> doubt(Throwable thrown) {
        return doubt(thrown, thrown);
    }

    /** The work threw, after a step that may have had its effect threw {@code cause}. */
    public CompletableFuture<Outcome<T>> doubt(Throwable thrown, Throwable cause) {
        Transition stop = StateMachine.stop(Attempt.causeOf(cause));
        return answer(
                new Outcome.Failed<>(thrown, true),
                () -> hold.end(List.of(stop)).thenCompose(stored -> {
                    if (stored) {
                        return CompletableFuture.runAsync(
                                () -> operation.events().fellIntoDoubt(hold), Threads.BACKGROUND);
                    }
                    // Under a live lease, only this very write can have let another in: its reply was lost.
                    return hold.mayHaveLapsed() ? conflict() : DONE;
                }));
    }

    /** Reports a conflict, off the store's thread. */
    public CompletableFuture<Void> conflict() {
        return CompletableFuture.runAsync(() -> operation.events().conflict(hold), Threads.BACKGROUND);
    }

    private <V> CompletableFuture<Outcome<T>> answer(Outcome<T> outcome, Supplier<CompletableFuture<V>> write) {
        return Stages.within(operation.patience(), write::get).handle((written, failure) -> outcome);
    }
}
