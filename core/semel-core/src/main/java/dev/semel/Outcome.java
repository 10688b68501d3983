package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * How a call ended, for callers that would rather look than catch. These four and their components are fixed, so a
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
     * The work threw what the operation declares a rejection. That is as final as a result.
     *
     * @param replayed whether it ran for an earlier call, and the rejection comes from the record
     */
    record Rejected<T extends @Nullable Object>(Throwable rejection, boolean replayed) implements Outcome<T> {}

    /**
     * This call ran the work, which threw something else or could not be committed.
     *
     * @param inDoubt whether the effect may have happened; if not, a retry runs what remains to be run
     */
    record Failed<T extends @Nullable Object>(Throwable cause, boolean inDoubt) implements Outcome<T> {}

    /** This call did not run the work, and has no result to give. */
    record Refused<T extends @Nullable Object>(RefusedException exception) implements Outcome<T> {
        /** Why. */
        public RefusedException.Reason reason() {
            return exception.reason();
        }
    }
}
