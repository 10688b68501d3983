package dev.semel;

import dev.semel.internal.runtime.Stages;
import org.jspecify.annotations.Nullable;

/** The store failed or did not answer in time, so no work was started. Retry with the same key. */
public final class StoreUnavailableException extends RefusedException {
    private StoreUnavailableException(String message, @Nullable Throwable cause) {
        super(Reason.STORE_UNAVAILABLE, message, cause);
    }

    public static StoreUnavailableException of(Throwable failure) {
        Throwable cause = Stages.causeOf(failure);
        String why = cause.getMessage() == null ? cause.toString() : cause.getMessage();
        return new StoreUnavailableException("Semel's store is unavailable: " + why, cause);
    }

    public static StoreUnavailableException closed() {
        return new StoreUnavailableException("This Semel has been closed", null);
    }
}
