package dev.semel.id.internal;

import dev.semel.id.IdException;
import dev.semel.id.IdException.Reason;
import dev.semel.internal.Causes;

/** Creates the errors that all generators share. */
public final class IdErrors {
    private IdErrors() {}

    /** Converts a failure of the store or of another thread to an error with the calling thread's stack trace. */
    public static IdException from(Throwable thrown) {
        Throwable failure = Causes.unwrap(thrown);
        if (failure instanceof IdException known) {
            return new IdException(known.reason(), String.valueOf(known.getMessage()), known.getCause());
        }
        String message = "No ID can be issued until the store works again: " + failure.getMessage();
        return new IdException(Reason.STORE_UNAVAILABLE, message, failure);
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
