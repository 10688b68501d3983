package dev.semel;

import dev.semel.internal.Checks;
import java.time.Duration;

/**
 * "It did not happen" was refused, because the request may still take effect. Nothing was changed. Look again once
 * {@link #timeLeft()} has passed, or use {@link Records#forceNotHappened}.
 */
public final class TooEarlyException extends RuntimeException {
    private final Duration timeLeft;

    public TooEarlyException(String id, Duration timeLeft) {
        super("Record " + id + " was not resolved: its request may still take effect for another "
                + Checks.spell(Duration.ofSeconds(timeLeft.plusMillis(999).toSeconds()))
                + ". Check again after that, or force it if you know that the request has ended");
        this.timeLeft = timeLeft;
    }

    /** Returns how much of the record's settle delay was left. */
    public Duration timeLeft() {
        return timeLeft;
    }
}
