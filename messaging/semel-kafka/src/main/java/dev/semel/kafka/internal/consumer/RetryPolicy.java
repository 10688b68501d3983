package dev.semel.kafka.internal.consumer;

import dev.semel.internal.BackOff;
import java.time.Duration;

/** How often a failing record is tried, and how long it rests in between. */
record RetryPolicy(int tries, Duration firstPause, Duration longestPause) {
    /** The pause after this many tries in vain. */
    Duration pauseAfter(int tries) {
        return BackOff.doubled(firstPause, longestPause, tries - 1);
    }
}
