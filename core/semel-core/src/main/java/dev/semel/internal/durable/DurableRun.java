package dev.semel.internal.durable;

import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.Step;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.DurableInput;
import dev.semel.internal.record.DurableStates;
import dev.semel.internal.record.Journal;
import dev.semel.internal.run.LeasedRun;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.step.SteppedRun;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One attempt at durable work, on the first caller's thread or in the background. It runs the body from the top, with
 * finished steps answering from the record. To undo, it stops the body at its first unfinished step, and runs the undos
 * that the body has registered by then, in reverse. Used by one thread.
 */
public final class DurableRun<I extends @Nullable Object, T extends @Nullable Object> {
    private final DurableDefinition<I, T> definition;
    private final OperationDefinition<T> operation;
    private final LeaseHolder holder;
    private final boolean inBackground;
    private final SteppedRun<T> steps;
    private final Undos undos;
    private String caller = "";

    /** Starts an attempt at durable work. */
    interface Body<T extends @Nullable Object> extends LeasedRun.Body<T> {
        @Override
        default boolean goesOnAlone() {
            return true;
        }
    }

    DurableRun(DurableDefinition<I, T> definition, LeaseHolder holder, boolean inBackground) {
        this.definition = definition;
        this.operation = definition.operation();
        this.holder = holder;
        this.inBackground = inBackground;
        this.steps = new SteppedRun<>(operation, definition.steps(), holder, this::mustStopBefore);
        this.undos = new Undos(steps, operation.codec());
    }

    public SteppedRun<T> steps() {
        return steps;
    }

    public String caller() {
        return caller;
    }

    public Undos undos() {
        return undos;
    }

    /**
     * Runs the attempt and ends the lease. The outcome is final, or a refusal that says that the work continues.
     *
     * @param decodedInput the record's input, or null to decode it
     */
    CompletableFuture<Outcome<T>> run(@Nullable I decodedInput) {
        DurableEnd<T> end = new DurableEnd<>(operation, definition.retry(), holder, steps);
        Outcome<T> outcome = steps.runWork(() -> inContext(stored -> runBody(stored, decodedInput)));
        if (steps.mayCompleteWithLastStep(outcome) && !isUndoing()) {
            return end.complete(outcome);
        }
        steps.confirmLastStep();
        if (steps.wasOverruled() || (steps.wasStopped() && (mustHandOver() || !isUndoing()))) {
            return end.handOver();
        }
        // A step that another version of the application ran may have an undo that this one does not know.
        boolean mayHaveUndos = !undos.isEmpty() || steps.path().hasUndeclaredStep();
        boolean undoes = isUndoing() || (outcome instanceof Outcome.Rejected && mayHaveUndos);
        Optional<Throwable> failure = failureOfBody(outcome, undoes);
        if (failure.isPresent()) {
            return end.fail(failure.get());
        }
        if (!undoes) {
            return end.complete(outcome);
        }
        Outcome<T> undone = steps.runMore(() -> inContext(input -> undo(outcome)));
        if (steps.wasStopped()) {
            return end.handOver();
        }
        return steps.fatalFailure()
                .or(() -> Outcomes.thrownIn(undone))
                .or(steps.path()::obstacleToCompletion)
                .map(end::fail)
                .orElseGet(() -> end.completeUndo(outcome));
    }

    private T runBody(DurableInput stored, @Nullable I decodedInput) throws Exception {
        caller = stored.caller();
        Set<String> declared = definition.steps().keySet();
        if (!declared.containsAll(stored.declaredSteps())) {
            // The write of any step comes after this one, so there is no need to wait.
            holder.write(List.of(DurableStates.keepDeclared(declared)));
        }
        return definition.body().run(decodedInput != null ? decodedInput : definition.decode(stored), this);
    }

    /** Returns why the body can neither complete the record nor go on to its undos. */
    private Optional<Throwable> failureOfBody(Outcome<T> outcome, boolean undoes) {
        Optional<Throwable> thrown = outcome instanceof Outcome.Failed<T> failed && !steps.wasStopped()
                ? Optional.of(failed.cause())
                : Optional.empty();
        if (steps.fatalFailure().isPresent()) {
            return steps.fatalFailure();
        }
        if (!undoes) {
            return thrown.or(steps.path()::obstacleToCompletion);
        }
        // A body that throws between a step and its onUndo hides that undo, which must never be skipped.
        return thrown.filter(cause -> !undos.coverLastStep()).or(steps.path()::obstacleToUndo);
    }

    @SuppressWarnings("NullAway") // The value is not used.
    private T undo(Outcome<T> outcomeOfBody) {
        if (outcomeOfBody instanceof Outcome.Rejected) {
            byte[] rejection = operation
                    .codec()
                    .choices(outcomeOfBody, operation.subject(holder.id()))
                    .get(0);
            if (!operation
                    .store()
                    .call(() -> holder.write(List.of(DurableStates.beginUndo(rejection, operation.lease()))))) {
                throw Errors.inProgress(operation.subject(holder.id()));
            }
        }
        undos.runInReverse();
        return null;
    }

    /** The first attempt gets the saved state too, so that what the state lacks shows at once, and not after a crash. */
    private T inContext(Codec.Conversion<DurableInput, T> work) throws Exception {
        DurableInput stored = Journal.of(holder.data()).input().orElseThrow();
        return definition.callWithThreadState(stored, () -> work.convert(stored));
    }

    /** Says whether an unfinished step, which is not in doubt, must not start. */
    private boolean mustStopBefore(Step<?> step) {
        if (mustHandOver()) {
            return true;
        }
        // A step that a callback has settled meanwhile may have an undo that comes first. The next attempt finds it.
        return undos.areRunning()
                ? !DurableStates.isAsOwnerKnows(holder.data(), steps.path().finishedCount(), true)
                : isUndoing() && !steps.path().standsBeforeFinishedStep(step);
    }

    /** A node that is closing or paused starts no more steps in the background, so that its exit leaves none in doubt. */
    private boolean mustHandOver() {
        return inBackground && operation.engine().inFlight().stopsDurableWork();
    }

    private boolean isUndoing() {
        return holder.data().progress().durable().undoing();
    }
}
