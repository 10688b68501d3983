package dev.semel.kafka;

import java.time.Duration;

/** How often a failing record is tried, and how long it rests in between. */
record Retries(int tries, Duration firstPause, Duration longestPause) {
    private static final int MOST_DOUBLINGS = 20;

    /** The pause after this many tries in vain. */
    Duration pauseAfter(int tries) {
        Duration doubled = firstPause.multipliedBy(1L << Math.min(tries - 1, MOST_DOUBLINGS));
        return doubled.compareTo(longestPause) < 0 ? doubled : longestPause;
    }
}
