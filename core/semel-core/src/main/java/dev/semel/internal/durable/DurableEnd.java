package dev.semel.internal.durable;

import dev.semel.Outcome;
import dev.semel.WorkContinuesException;
import dev.semel.internal.BackOff;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.Journal;
import dev.semel.internal.record.Phase;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.RetryPolicy;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.Transition;
import dev.semel.internal.run.RunningAttempt;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.internal.step.SteppedRun;
import dev.semel.store.RecordId;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Makes the last write of an attempt at durable work. An outcome is handed out only once it is stored, because until
 * then an operator or a callback can still change it. In every other case the answer is that the work continues.
 */
record DurableEnd<T extends @Nullable Object>(
        OperationDefinition<T> operation, RetryPolicy retry, LeaseHolder holder, SteppedRun<T> steps) {

    /** Returns the refusal that tells a caller that its work was accepted and has not ended. */
    static <T extends @Nullable Object> Outcome<T> continuing(
            OperationDefinition<T> operation, RecordId id, @Nullable Throwable lastFailure) {
        return new Outcome.Refused<>(new WorkContinuesException(
                "The call with " + operation.subject(id)
                        + " was accepted and has not ended yet. Its work goes on without"
                        + " you: do not treat it as failed. Retry with the same key, or ask for its status, to get the result",
                lastFailure));
    }

    /** Completes the record with the body's result or rejection. */
    CompletableFuture<Outcome<T>> complete(Outcome<T> outcome) {
        return completeIfCurrent(
                false,
                operation.codec().choices(outcome, subject()).stream()
                        .map(StateMachine::complete)
                        .toList(),
                outcome);
    }

    /** Completes the record after its last undo: with the stored rejection, or as undone if an operator asked. */
    CompletableFuture<Outcome<T>> completeUndo(Outcome<T> outcomeOfBody) {
        byte[] rejection = Journal.of(holder.data()).input().orElseThrow().rejection();
        if (rejection.length == 0) {
            return completeIfCurrent(
                    true, List.of(DurableStates.undone()), new Outcome.Refused<>(Lookups.undone(subject())));
        }
        Outcome<T> outcome = outcomeOfBody instanceof Outcome.Rejected
                ? outcomeOfBody
                : operation.codec().replay(rejection, subject());
        return completeIfCurrent(true, List.of(StateMachine.complete(rejection)), outcome);
    }

    /** Gives the record to the next node at once. */
    CompletableFuture<Outcome<T>> handOver() {
        String cause = operation.engine().inFlight().stopsDurableWork()
                ? "its node was closing or paused"
                : "a callback settled a step";
        return write(
                steps.path().hasPending() ? StateMachine.stop(cause) : DurableStates.handOver(cause), null, () -> {});
    }

    /** Leaves the record in doubt, queued for another attempt, or parked. */
    CompletableFuture<Outcome<T>> fail(Throwable failure) {
        String cause = RunningAttempt.causeOf(failure);
        Events events = operation.events();
        int attempts = holder.data().progress().durable().attempts();
        events.attemptFailed(holder.id(), holder.data(), failure);
        if (steps.path().hasPending()) {
            return write(StateMachine.stop(cause), failure, () -> {
                if (holder.data().progress().phase() == Phase.IN_DOUBT) {
                    events.fellIntoDoubt(holder.id(), holder.data());
                }
            });
        }
        Transition requeue = DurableStates.retryAfter(
                cause,
                BackOff.withJitter(
                        retry.pauseAfter(attempts),
                        operation.engine().scheduler().random()));
        Transition requeueOrPark = current -> {
            Change.Put queued = (Change.Put) requeue.apply(current);
            return current.progress().durable().attempts() < retry.maxAttempts()
                    ? queued
                    : DurableStates.park(cause).apply(queued.data());
        };
        return write(requeueOrPark, failure, () -> {
            if (holder.data().progress().durable().parked()) {
                events.parked(holder.id(), holder.data());
            }
        });
    }

    private CompletableFuture<Outcome<T>> completeIfCurrent(
            boolean undone, List<Transition> choices, Outcome<T> outcome) {
        int finishedSteps = steps.path().finishedCount();
        Predicate<RecordData> overrules = steps.overrulesLastStep();
        AtomicBoolean completes = new AtomicBoolean();
        Transition again = DurableStates.handOver("it was changed while its last step ran");
        List<Transition> guarded = choices.stream()
                .<Transition>map(choice -> current -> {
                    completes.set(
                            DurableStates.isAsOwnerKnows(current, finishedSteps, undone) && !overrules.test(current));
                    return (completes.get() ? choice : again).apply(current);
                })
                .toList();
        return send(guarded)
                .thenApply(stored -> stored && completes.get() ? outcome : continuing(operation, holder.id(), null));
    }

    private CompletableFuture<Outcome<T>> write(Transition transition, @Nullable Throwable failure, Runnable report) {
        return send(List.of(transition))
                .thenApplyAsync(
                        stored -> {
                            if (stored) {
                                report.run();
                            }
                            return continuing(operation, holder.id(), failure);
                        },
                        operation.engine().scheduler().background());
    }

    /** The stage says whether the store confirmed the write in time. The write itself goes on. */
    private CompletableFuture<Boolean> send(List<Transition> choices) {
        StoreClient store = operation.store();
        return store.awaited(() -> store.send(store.writeTimeout(), () -> holder.end(choices)))
                .exceptionally(failure -> false);
    }

    private String subject() {
        return operation.subject(holder.id());
    }
}
