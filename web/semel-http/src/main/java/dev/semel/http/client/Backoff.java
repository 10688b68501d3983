package dev.semel.http.client;

import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Pauses that double, each shortened at random so that clients that failed together do not return together. */
record Backoff(Duration first, Duration longest) {
    Duration pause(int pausesSoFar) {
        double ceiling = Math.min((double) longest.toNanos(), Math.scalb((double) first.toNanos(), pausesSoFar));
        return Duration.ofNanos((long) (ceiling * ThreadLocalRandom.current().nextDouble(0.5, 1)));
    }
}
