package dev.semel;

import dev.semel.internal.Hold;
import dev.semel.internal.PrintedId;
import dev.semel.internal.Stages;
import dev.semel.internal.StateMachine;
import dev.semel.internal.Transition;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Ends an owner's hold once its work has ended. Each stage completes when the record is written or, if the store is
 * failing, when the caller has waited long enough: the write goes on in the background, and the caller still hears how
 * its own work ended.
 */
record Finish<T extends @Nullable Object>(Definition<T> operation, Hold hold) {

    /** The work returned, or threw a rejection. */
    CompletableFuture<Outcome<T>> complete(Outcome<T> outcome) {
        List<Transition> choices;
        try {
            choices = operation.results().choices(outcome, operation.subject(PrintedId.keyOf(hold.id()))).stream()
                    .map(StateMachine::complete)
                    .toList();
        } catch (Error error) {
            return doubt(error);
        }
        return answer(
                outcome,
                () -> hold.end(choices).thenAccept(stored -> {
                    if (!stored) {
                        operation.events().conflict(hold);
                    }
                }));
    }

    /** The work threw, and had no effect beyond its finished steps. */
    CompletableFuture<Outcome<T>> release(Throwable thrown) {
        return answer(
                new Outcome.Failed<>(thrown, false),
                () -> hold.end(List.of(StateMachine.release(Attempt.causeOf(thrown)))));
    }

    /** The work threw, and may have had its effect. */
    CompletableFuture<Outcome<T>> doubt(Throwable thrown) {
        return doubt(thrown, thrown);
    }

    /** The work threw, after a step that may have had its effect threw {@code cause}. */
    CompletableFuture<Outcome<T>> doubt(Throwable thrown, Throwable cause) {
        return answer(
                new Outcome.Failed<>(thrown, true),
                () -> hold.end(List.of(StateMachine.stop(Attempt.causeOf(cause))))
                        .thenAccept(stored -> {
                            if (stored) {
                                operation.events().fellIntoDoubt(hold);
                            }
                        }));
    }

    private <V> CompletableFuture<Outcome<T>> answer(Outcome<T> outcome, Supplier<CompletableFuture<V>> write) {
        return Stages.within(operation.patience(), write::get).handle((written, failure) -> outcome);
    }
}
