package dev.semel.redis;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.UNKNOWN;

import dev.semel.store.StoreException;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;

/** Puts failures into the store's terms. */
final class Failures {
    private Failures() {}

    static StoreException closed() {
        return new StoreException(NOT_APPLIED, "The Redis store is closed");
    }

    static StoreException badCursor() {
        return new StoreException(NOT_APPLIED, "The cursor is not from this listing. Start again without one.");
    }

    /** A failure that nothing has classified leaves the write unknown. */
    static StoreException classify(Throwable failure) {
        Throwable cause = unwrap(failure);
        return cause instanceof StoreException known
                ? known
                : new StoreException(UNKNOWN, "The call to Redis failed: " + describe(cause), cause);
    }

    static Throwable unwrap(Throwable failure) {
        Throwable cause = failure.getCause();
        return failure instanceof CompletionException && cause != null ? cause : failure;
    }

    /** The root cause in one line, without the arguments that Redis quotes from a command that it does not know. */
    static String describe(Throwable failure) {
        Throwable root = failure;
        while (root.getCause() != null) {
            root = root.getCause();
        }
        if (root instanceof TimeoutException) {
            return "no answer in time";
        }
        String message = root.getMessage();
        return message == null
                ? root.getClass().getSimpleName()
                : message.replaceFirst("(?s), with args beginning with.*", "").replaceAll("\\p{Cntrl}", " ");
    }
}
