package dev.semel;

import dev.semel.internal.call.Outcomes;
import dev.semel.internal.step.SteppedRun;
import org.jspecify.annotations.Nullable;

/**
 * Runs the steps of one attempt, one after another, on the thread that runs the work.
 *
 * <p>A step that has finished is not run: it gives its recorded result, or throws its recorded rejection, which the
 * work may catch in order to undo earlier steps with later ones. After any other failure that had no effect, the work
 * may run that step again, but no other. If a step is left in doubt, or the store fails, the
 * attempt is over. No more steps run, and the call fails even if the work catches the exception.
 */
public final class Steps {
    private final SteppedRun<?> attempt;

    Steps(SteppedRun<?> attempt) {
        this.attempt = attempt;
    }

    /**
     * Runs a database step in a transaction of its own, which also records it. If it throws, it is rolled back.
     *
     * @throws CommitFailedException if the commit failed or the result could not be stored
     * @throws CommitUnknownException if the connection was lost during the commit
     * @throws RefusedException if the store is unavailable, or another attempt has taken over
     * @throws IllegalStateException if the step is not declared, has been run already, or is off the recorded path
     */
    public <R extends @Nullable Object, X extends Exception> R run(Step.Database<R> step, TransactionalWork<R, X> work)
            throws X {
        return Outcomes.valueOf(attempt.runInDatabase(step, step.codec(), work));
    }

    /**
     * Runs an outside step. It ends as an {@link Operation}'s work does, with the step in place of the operation.
     *
     * @throws RefusedException if the store is unavailable, or another attempt has taken over; the step did not run
     * @throws SupersededException if the step ran, and meanwhile its record was resolved or taken over
     * @throws IllegalStateException if the step is not declared, has been run already, or is off the recorded path
     */
    public <R extends @Nullable Object, X extends Exception> R run(Step.Outside<R> step, Work<R, X> work) throws X {
        return Outcomes.valueOf(attempt.runOutside(step, step.codec(), running -> work.run(new Attempt(running))));
    }
}
