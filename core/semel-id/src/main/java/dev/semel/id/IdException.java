package dev.semel.id;

import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import org.jspecify.annotations.Nullable;

/** A generator refused to start or to issue an ID, because it could not promise that the ID is unique. */
public final class IdException extends RuntimeException {

    /** Why. Later versions may add reasons. */
    public enum Reason {
        /** The store failed or was too slow, and the generator has nothing in hand. It recovers with the store. */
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

    public IdException(Reason reason, String message) {
        this(reason, message, null);
    }

    private IdException(Reason reason, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** Why the generator refused. */
    public Reason reason() {
        return reason;
    }

    /** Restates the failure of a store's stage, or one from another thread, with the calling thread's stack. */
    public static IdException from(Throwable failure) {
        if ((failure instanceof CompletionException || failure instanceof ExecutionException)
                && failure.getCause() != null) {
            return from(failure.getCause());
        }
        if (failure instanceof IdException refusal) {
            return new IdException(refusal.reason, String.valueOf(refusal.getMessage()), refusal.getCause());
        }
        return new IdException(
                Reason.STORE_UNAVAILABLE,
                "No ID can be issued until the store works again: " + failure.getMessage(),
                failure);
    }

    public static IdException storeTooSlow() {
        return new IdException(
                Reason.STORE_UNAVAILABLE,
                "No ID can be issued, because the store did not answer in time. Check the store, or raise maxWait.");
    }

    public static IdException interrupted() {
        return new IdException(Reason.INTERRUPTED, "The thread was interrupted while it waited for an ID.");
    }
}
