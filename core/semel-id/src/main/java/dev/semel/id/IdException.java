package dev.semel.id;

import org.jspecify.annotations.Nullable;

/** A generator refused to start or to issue an ID, because it could not be sure that the ID is unique. */
public final class IdException extends RuntimeException {
    /** The reason for a refusal. Later versions may add reasons. */
    public enum Reason {
        /** The store failed or was too slow, and no IDs are in reserve. The generator recovers with the store. */
        STORE_UNAVAILABLE,
        /** Other generators hold the worker slots. */
        NO_FREE_SLOT,
        /** This node's clock is too far behind the time of IDs that may already exist. */
        CLOCK_BEHIND,
        /** The layout has no later time, or the counter no higher number. */
        EXHAUSTED,
        /** The namespace was first used with another layout or epoch, or by a newer version of Semel. */
        LAYOUT_CHANGED,
        /** The store lost writes to a sequence's counter, so numbers could repeat. */
        COUNTER_WENT_BACK,
        /** The thread was interrupted while it waited. Its interrupt flag is still set. */
        INTERRUPTED
    }

    private final Reason reason;

    /** Creates an exception without a cause. */
    public IdException(Reason reason, String message) {
        this(reason, message, null);
    }

    /** Creates an exception with the failure that caused it. */
    public IdException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Returns why the generator refused. */
    public Reason reason() {
        return reason;
    }
}
