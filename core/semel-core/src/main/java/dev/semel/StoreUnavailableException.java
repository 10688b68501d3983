package dev.semel;

import org.jspecify.annotations.Nullable;

/** The store failed or did not answer in time, so no work was started. Retry with the same key. */
public final class StoreUnavailableException extends RefusedException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public StoreUnavailableException(String message, @Nullable Throwable cause) {
        super(Reason.STORE_UNAVAILABLE, message, cause);
    }
}
