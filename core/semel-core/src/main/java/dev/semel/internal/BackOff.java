package dev.semel.internal;

import java.time.Duration;
import java.util.random.RandomGenerator;

/** Pauses that double up to a ceiling, with jitter so that callers who met once do not meet again. Not thread-safe. */
public final class BackOff {
    private final long ceilingNanos;
    private long nextNanos;

    private BackOff(Duration first, Duration ceiling) {
        this.nextNanos = first.toNanos();
        this.ceilingNanos = ceiling.toNanos();
    }

    /** Returns {@code first} doubled this many times, but not more than {@code max}. */
    public static Duration doubled(Duration first, Duration max, int times) {
        return Duration.ofNanos((long) Math.min((double) max.toNanos(), Math.scalb((double) first.toNanos(), times)));
    }

    /** Shortens a pause by up to half at random, so that callers that failed together do not retry together. */
    public static Duration withJitter(Duration pause, RandomGenerator random) {
        return Duration.ofNanos(random.nextLong(pause.toNanos() / 2, pause.toNanos() + 1));
    }

    /** For looking again at something that another holds. */
    public static BackOff forWaiting() {
        return new BackOff(Duration.ofMillis(5), Duration.ofMillis(100));
    }

    /** For trying again a store that failed. */
    public static BackOff forOutage() {
        return new BackOff(Duration.ofMillis(20), Duration.ofSeconds(1));
    }

    /** The next pause. */
    public Duration next() {
        long pause = nextNanos;
        nextNanos = Math.min(pause * 2, ceilingNanos);
        return Duration.ofNanos(Threads.random().nextLong(pause / 2, pause + 1));
    }

    /** The next pause, ending no later than {@code deadline} on {@link Threads#nanoTime()}. */
    public Duration nextBefore(long deadline) {
        return Duration.ofNanos(Math.max(0, Math.min(next().toNanos(), deadline - Threads.nanoTime())));
    }
}
