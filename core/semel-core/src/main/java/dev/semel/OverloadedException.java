package dev.semel;

/** This node cannot take on another call now, so no work was started. Retry with the same key. */
public final class OverloadedException extends RefusedException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public OverloadedException(String message) {
        super(Reason.OVERLOADED, message, null);
    }
}
