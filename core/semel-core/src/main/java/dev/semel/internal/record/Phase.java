package dev.semel.internal.record;

/**
 * What the last write said about a record's work. The {@link dev.semel.State} that users see also depends on the time:
 * a phase with an owner at work holds only until the lease runs out.
 */
public enum Phase {
    /** An owner is running the work, or an outside step, so an effect may be happening. */
    WORKING,
    /** An owner is running a stepped operation, and is not inside an outside step. */
    BETWEEN_STEPS,
    /** The owner stopped while an effect may have been happening. */
    IN_DOUBT,
    /** The owner stopped between two steps. */
    INTERRUPTED,
    /** The key is free again. The record is kept only to pass its downstream key to the next claim. */
    FREED,
    /** The work has ended, and the payload says how. */
    COMPLETED;

    static Phase of(boolean stopped, boolean pendingEffect) {
        if (stopped) {
            return pendingEffect ? IN_DOUBT : INTERRUPTED;
        }
        return pendingEffect ? WORKING : BETWEEN_STEPS;
    }

    /** Returns whether the owner has reported that it stopped. */
    public boolean hasStopped() {
        return this == IN_DOUBT || this == INTERRUPTED;
    }

    /** Returns whether an effect has begun and its outcome is not stored. */
    public boolean hasPendingEffect() {
        return this == WORKING || this == IN_DOUBT;
    }
}
