package dev.semel.internal.record;

import dev.semel.internal.BackOff;
import java.time.Duration;

/** How often durable work is tried without finishing a step before it is parked, and the pauses between the tries. */
public record RetryPolicy(int maxAttempts, Duration firstPause, Duration maxPause) {

    public Duration pauseAfter(int attempts) {
        return BackOff.doubled(firstPause, maxPause, Math.max(0, attempts - 1));
    }
}
