package dev.semel;

/** Another call with this key is running. Retry later with the same key, or let the operation wait for it. */
public final class InProgressException extends RefusedException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public InProgressException(String message) {
        super(Reason.IN_PROGRESS, message, null);
    }
}
