package dev.semel;

import java.time.Duration;

/**
 * "It did not happen" was refused, because the request may still take effect. Nothing was changed. Check again after
 * {@link #timeLeft()} has passed, or use {@link Records#forceNotHappened}.
 */
public final class TooEarlyException extends RuntimeException {
    private final Duration timeLeft;

    /** Creates the exception. Semel throws it, and your tests can too. */
    public TooEarlyException(String message, Duration timeLeft) {
        super(message);
        this.timeLeft = timeLeft;
    }

    /** Returns how much of the record's settle delay was left. */
    public Duration timeLeft() {
        return timeLeft;
    }
}
