package dev.semel;

/**
 * Another call with this key is running. Retry later with the same key, or use {@link OperationBuilder#waitFor} to wait
 * for its result.
 */
public final class InProgressException extends RefusedException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public InProgressException(String message) {
        super(Reason.IN_PROGRESS, message, null);
    }
}
