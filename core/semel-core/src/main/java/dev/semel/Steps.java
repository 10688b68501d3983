package dev.semel;

import dev.semel.internal.StepTransactionListener;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.durable.Undos;
import dev.semel.internal.step.SteppedRun;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one attempt, one after another, on the thread that runs the work.
 *
 * <p>A finished step does not run again. It returns its stored result, or throws its stored rejection. The work may
 * catch a rejection, and then run further steps that undo earlier ones. After any other failure that had no effect, the
 * work may run the same step again, but no other step. If a step is left in doubt, or the store fails, the attempt
 * ends: no more steps run, and the call fails even if the work catches the exception.
 */
public final class Steps {
    private final SteppedRun<?> attempt;
    private final String caller;
    private final @Nullable Undos undos;

    Steps(SteppedRun<?> attempt, String caller, @Nullable Undos undos) {
        this.attempt = attempt;
        this.caller = caller;
        this.undos = undos;
    }

    /** Returns the call's idempotency key. */
    public String key() {
        return attempt.key();
    }

    /** Returns the call's {@linkplain Call#caller caller}, also in the background, or the empty string. */
    public String caller() {
        return caller;
    }

    /** Returns the call's {@linkplain Call#tenant tenant}, or the empty string. */
    public String tenant() {
        return attempt.tenant();
    }

    /**
     * Runs a database step in its own transaction, which also stores the step's result. If the work throws, the
     * transaction is rolled back.
     *
     * @throws CommitFailedException if the commit failed or the result could not be stored
     * @throws CommitUnknownException if the connection was lost during the commit
     * @throws RefusedException if the store is unavailable, or another attempt has taken over
     * @throws IllegalStateException if the step is not declared, has already run, or differs from the step that an
     *     earlier attempt ran at this point
     */
    public <R extends @Nullable Object, X extends Exception> R run(Step.Database<R> step, TransactionalWork<R, X> work)
            throws X {
        return Outcomes.valueOf(attempt.runInDatabase(step, step.codec(), work, StepTransactionListener.of(work)));
    }

    /**
     * Runs an outside step. Its result or exception is handled as for the work of an {@link Operation}, but applies
     * only to this step. In a durable operation the result may be returned just before it is stored. It is stored
     * before another step runs or the call ends, and its write starts within 5 ms.
     *
     * @throws RefusedException if the store is unavailable, or another attempt has taken over; the step did not run
     * @throws SupersededException if the step ran, and meanwhile its record was resolved or taken over. A durable
     *     operation may notice that only at its next step, which then does not run.
     * @throws IllegalStateException if the step is not declared, has already run, or differs from the step that an
     *     earlier attempt ran at this point
     */
    public <R extends @Nullable Object, X extends Exception> R run(Step.Outside<R> step, Work<R, X> work) throws X {
        return Outcomes.valueOf(attempt.runOutside(step, step.codec(), running -> work.run(new Attempt(running))));
    }

    /**
     * Registers a database step that undoes what the work has done so far. Call it straight after the step that it undoes.
     * If the work ends in a rejection, or an operator says so, the registered undos run in reverse order. An undo that throws,
     * even a rejection, is tried again.
     *
     * @throws IllegalStateException if the operation is not durable, or the step is not declared or has been used already
     */
    public <R extends @Nullable Object> void onUndo(Step.Database<R> step, TransactionalWork<R, ?> work) {
        undos().addInDatabase(step, step.codec(), Objects.requireNonNull(work, "work"));
    }

    /** Registers an outside step as an undo. It has its own downstream key and doubt policy, as any outside step has. */
    public <R extends @Nullable Object> void onUndo(Step.Outside<R> step, Work<R, ?> work) {
        Objects.requireNonNull(work, "work");
        undos().addOutside(step, step.codec(), running -> work.run(new Attempt(running)));
    }

    private Undos undos() {
        if (undos == null) {
            throw new IllegalStateException(
                    "Only a durable operation has undos, because only it is finished after a crash");
        }
        return undos;
    }
}
