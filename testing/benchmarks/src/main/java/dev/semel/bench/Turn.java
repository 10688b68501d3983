package dev.semel.bench;

import java.time.Duration;

/** What one contender did in one round. */
public record Turn(long operations, Duration elapsed, Duration p99) {

    double perSecond() {
        return operations * 1e9 / elapsed.toNanos();
    }
}
