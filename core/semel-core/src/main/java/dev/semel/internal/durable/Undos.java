package dev.semel.internal.durable;

import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.Step;
import dev.semel.TransactionalWork;
import dev.semel.internal.StepTransactionListener;
import dev.semel.internal.Text;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.run.RunningAttempt;
import dev.semel.internal.step.SteppedRun;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.Callable;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The undos that a body has registered in one attempt. Used by one thread. */
public final class Undos {
    private final SteppedRun<?> steps;
    private final OutcomeCodec<?> codec;
    private final Deque<Supplier<Outcome<?>>> registered = new ArrayDeque<>();
    private int stepsCovered;
    private boolean running;

    Undos(SteppedRun<?> steps, OutcomeCodec<?> codec) {
        this.steps = steps;
        this.codec = codec;
    }

    public <R extends @Nullable Object> void addInDatabase(
            Step<R> step, Codec<R> resultCodec, TransactionalWork<R, ?> work) {
        add(
                step,
                () -> steps.runInDatabase(
                        step,
                        resultCodec,
                        connection -> withoutRejections(step, () -> work.run(connection), () -> {}),
                        StepTransactionListener.of(work)));
    }

    public <R extends @Nullable Object> void addOutside(
            Step<R> step, Codec<R> resultCodec, RunningAttempt.Task<R> work) {
        add(
                step,
                () -> steps.runOutside(
                        step,
                        resultCodec,
                        attempt -> withoutRejections(step, () -> work.run(attempt), attempt::nothingHappened)));
    }

    boolean isEmpty() {
        return registered.isEmpty();
    }

    boolean areRunning() {
        return running;
    }

    /** Returns whether an undo was registered after the last step that the body passed, or it has passed none. */
    boolean coverLastStep() {
        return stepsCovered == steps.path().passedCount();
    }

    /** Runs or replays each undo, and throws at the first that does not complete. */
    void runInReverse() {
        running = true;
        registered.forEach(undo -> Outcomes.valueOf(undo.get()));
    }

    /** After a body was stopped at a step, whatever it still registers is for steps that never ran. */
    private void add(Step<?> step, Supplier<Outcome<?>> undo) {
        steps.checkMayStart(step);
        steps.path().registerUndo(step);
        registered.addFirst(undo);
        stepsCovered = steps.path().passedCount();
    }

    /** A stored rejection would count as the undo's end, and leave the effect in place. So it is a failure instead. */
    private <R extends @Nullable Object> R withoutRejections(Step<R> step, Callable<R> work, Runnable noteNoEffect)
            throws Exception {
        try {
            return work.call();
        } catch (Exception e) {
            if (!codec.isRejection(e)) {
                throw e;
            }
            noteNoEffect.run();
            throw new UndoRejectedException(step, e);
        }
    }

    private static final class UndoRejectedException extends Exception {
        UndoRejectedException(Step<?> step, Exception rejection) {
            super("The undo " + Text.quote(step.name()) + " was rejected, so its effect is still in place", rejection);
        }
    }
}
