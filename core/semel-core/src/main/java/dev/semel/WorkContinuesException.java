package dev.semel;

import org.jspecify.annotations.Nullable;

/**
 * Durable work was accepted, and has not ended within the call's wait. It has not failed: Semel goes on with it. Retry
 * with the same key, or ask for the status, to get the result. The cause, if any, is what this call's own attempt threw.
 */
public final class WorkContinuesException extends RefusedException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public WorkContinuesException(String message, @Nullable Throwable cause) {
        super(Reason.WORK_CONTINUES, message, cause);
    }
}
