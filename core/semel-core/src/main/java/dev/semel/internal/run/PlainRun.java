package dev.semel.internal.run;

import dev.semel.Outcome;
import dev.semel.internal.Causes;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Stages;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Runs the work of an operation without steps, and stores how it ended. */
public record PlainRun<T extends @Nullable Object>(
        OperationDefinition<T> operation, LeaseHolder holder, RunningAttempt attempt) {

    public PlainRun(OperationDefinition<T> operation, LeaseHolder holder, boolean rerun) {
        this(operation, holder, new RunningAttempt(operation, holder, "", rerun));
    }

    /** Runs the work on this thread, which then waits for the stage. */
    public CompletableFuture<Outcome<T>> run(RunningAttempt.Task<T> work) {
        return endAwaited(operation.codec().outcomeOf(() -> callAsTenant(work)));
    }

    /** Starts work that returns a stage, and goes on on {@code executor} when that completes. */
    public CompletableFuture<Outcome<T>> start(RunningAttempt.Task<CompletionStage<T>> work, CallExecutor executor) {
        return Stages.start(() -> callAsTenant(work))
                .handleAsync(
                        (value, failure) -> {
                            Outcome<T> outcome = failure == null
                                    ? new Outcome.Completed<>(value, false)
                                    : operation.codec().outcomeOf(Causes.unwrap(failure));
                            return executor.waitsForStore() ? endAwaited(outcome) : end(outcome);
                        },
                        executor)
                .thenCompose(stored -> stored);
    }

    private <V extends @Nullable Object> V callAsTenant(RunningAttempt.Task<V> work) throws Exception {
        return operation.engine().callAs(holder.data().request().tenant(), () -> work.run(attempt));
    }

    private CompletableFuture<Outcome<T>> endAwaited(Outcome<T> outcome) {
        return operation.store().awaited(() -> end(outcome));
    }

    private CompletableFuture<Outcome<T>> end(Outcome<T> outcome) {
        attempt.end();
        RunEnd<T> end = new RunEnd<>(operation, holder);
        if (outcome instanceof Outcome.Failed<T> failed) {
            if (attempt.isContinuingElsewhere()) {
                // The last write comes after this one, so there is no need to wait.
                holder.write(List.of(StateMachine.continueElsewhere()));
            }
            return attempt.hadNoEffect(failed.cause())
                    ? end.release(failed)
                    : end.doubt(failed.cause(), failed.cause());
        }
        return end.complete(outcome);
    }
}
