package dev.semel;

/** This node cannot take on another call now, so no work was started. Retry with the same key. */
public final class OverloadedException extends RefusedException {
    public OverloadedException(String why) {
        super(Reason.OVERLOADED, why + ". Nothing ran; retry later with the same key", null);
    }
}
