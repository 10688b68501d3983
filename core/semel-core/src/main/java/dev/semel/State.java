package dev.semel;

/** The state of the record of a call. */
public enum State {
    /**
     * There is no record: the call never arrived, its key was freed, its record has expired, or its transaction has not
     * committed yet. This does not mean that the call failed. Send it again with the same key.
     */
    ABSENT,
    /** An attempt holds the lease and is working. */
    RUNNING,
    /** The effect may or may not have happened. The operation's {@link Doubt} policy decides what a retry gets. */
    IN_DOUBT,
    /** A stepped operation stopped between two steps. Nothing is in doubt, and a retry resumes it. */
    INTERRUPTED,
    /** The work has ended, with a result or a rejection, and a retry gets that outcome. */
    COMPLETED,
    /** Durable work waits for a node: it was submitted, its node died, or it pauses after a failed attempt. */
    QUEUED,
    /** Durable work has failed too often, and waits for an operator to resume, undo or abandon it. */
    PARKED,
    /** The key was cancelled before any work began. Nothing has run under it, and nothing will. */
    CANCELLED,
    /** An operator had durable work undone, and every undo has run. */
    UNDONE
}
