package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * How a call ended, as a value instead of an exception. The four records and their components will not change, so a
 * pattern match over them stays exhaustive in later versions.
 */
public sealed interface Outcome<T extends @Nullable Object> {

    /**
     * The work returned.
     *
     * @param replayed whether it ran for an earlier call, and the value comes from the record
     */
    record Completed<T extends @Nullable Object>(T value, boolean replayed) implements Outcome<T> {}

    /**
     * The work threw an exception that the operation declares as a rejection. A rejection is final, like a result.
     *
     * @param replayed whether it ran for an earlier call, and the rejection comes from the record
     */
    record Rejected<T extends @Nullable Object>(Throwable rejection, boolean replayed) implements Outcome<T> {}

    /**
     * This call ran the work, which threw an exception that is not a rejection, or could not be committed.
     *
     * @param inDoubt whether the effect may have happened; if not, a retry runs the work, or its unfinished steps,
     *     again
     */
    record Failed<T extends @Nullable Object>(Throwable cause, boolean inDoubt) implements Outcome<T> {}

    /** This call did not run the work, and has no result to return. */
    record Refused<T extends @Nullable Object>(RefusedException exception) implements Outcome<T> {
        /** Returns the reason for the refusal. */
        public RefusedException.Reason reason() {
            return exception.reason();
        }
    }
}
