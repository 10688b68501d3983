package dev.semel.kafka.internal.consumer;

import dev.semel.internal.BackOff;
import java.time.Duration;

/** How often a failing message is tried, and how long the pauses between the tries are. */
public record RetryPolicy(int maxTries, Duration firstPause, Duration maxPause) {
    Duration pauseAfter(int tries) {
        return BackOff.doubled(firstPause, maxPause, tries - 1);
    }
}
