package dev.semel;

/** This node cannot accept another call now, so no work was started. Retry with the same key. */
public final class OverloadedException extends RefusedException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public OverloadedException(String message) {
        super(Reason.OVERLOADED, message, null);
    }
}
