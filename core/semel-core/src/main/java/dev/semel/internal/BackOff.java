package dev.semel.internal;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Exponential back-off: pauses that double up to a maximum. */
public final class BackOff {
    private BackOff() {}

    /** Returns {@code first} doubled this many times, but not more than {@code max}. */
    public static Duration doubled(Duration first, Duration max, int times) {
        return Duration.ofNanos((long) Math.min((double) max.toNanos(), Math.scalb((double) first.toNanos(), times)));
    }

    /** Shortens a pause by up to half at random, so that callers that failed together do not retry together. */
    public static Duration withJitter(Duration pause, RandomGenerator random) {
        return Duration.ofNanos(random.nextLong(pause.toNanos() / 2, pause.toNanos() + 1));
    }
}
