package dev.semel.internal.record;

/**
 * What the last write said about a record's work. The {@link dev.semel.State} that users see also depends on the time:
 * a phase with an owner at work holds only until the lease runs out.
 */
public enum Phase {
    /** An owner is running the work, or an outside step, so an effect may be happening. */
    WORKING(0),
    /** An owner is running a stepped operation, and is not inside an outside step. */
    BETWEEN_STEPS(0),
    /** The owner stopped while an effect may have been happening. */
    IN_DOUBT(0),
    /** The owner stopped between two steps, and only a retry resumes the work. */
    INTERRUPTED(0),
    /** Durable work has no owner and no pending effect, and waits for a node or an operator. */
    QUEUED(1),
    /** The key is free again. The record is kept only to pass its downstream key to the next claim. */
    FREED(0),
    /** The work has ended, and the payload says how. */
    COMPLETED(0),
    /** The key was cancelled before any work began. */
    CANCELLED(2),
    /** An operator had durable work undone, and its last undo has run. */
    UNDONE(3);

    /** What the header stores, or 0 for a phase that follows from the header's other fields. */
    final int number;

    Phase(int number) {
        this.number = number;
    }

    static Phase of(boolean stopped, boolean pendingEffect) {
        if (stopped) {
            return pendingEffect ? IN_DOUBT : INTERRUPTED;
        }
        return pendingEffect ? WORKING : BETWEEN_STEPS;
    }

    /** Returns whether the record is unfinished and no owner is at work on it. */
    public boolean hasStopped() {
        return this == IN_DOUBT || this == INTERRUPTED || this == QUEUED;
    }

    /** Returns whether an effect has begun and its outcome is not stored. */
    public boolean hasPendingEffect() {
        return this == WORKING || this == IN_DOUBT;
    }

    /** Returns whether the store keeps the record as completed, so that it expires and no owner can change it. */
    public boolean isFinal() {
        return this == COMPLETED || this == CANCELLED || this == UNDONE;
    }
}
