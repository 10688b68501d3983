package dev.semel.internal.runtime;

import dev.semel.internal.BackOff;
import java.time.Duration;
import java.util.function.BooleanSupplier;

/** The pauses between looks at something that another holds, up to a time limit. Not thread-safe. */
public final class Polling {
    private static final Duration MIN_PAUSE = Duration.ofMillis(1);
    private static final Duration FIRST_PAUSE = Duration.ofMillis(5);
    private static final Duration MAX_PAUSE = Duration.ofMillis(100);

    private final Scheduler scheduler;
    private final long deadline;
    private int pauses;

    public Polling(Scheduler scheduler, Duration limit) {
        this.scheduler = scheduler;
        this.deadline = scheduler.nanoTime() + limit.toNanos();
    }

    public boolean hasTimeLeft() {
        return deadline - scheduler.nanoTime() > 0;
    }

    /** Blocks while the condition holds, up to the time limit. An interrupt ends the wait, and stays set. */
    public void waitWhile(BooleanSupplier condition) {
        try {
            while (condition.getAsBoolean() && hasTimeLeft()) {
                scheduler.sleep(nextPause());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** Returns the next pause, which ends at the time limit at the latest. */
    public Duration nextPause() {
        return withinLimit(BackOff.withJitter(BackOff.doubled(FIRST_PAUSE, MAX_PAUSE, pauses++), scheduler.random()));
    }

    /**
     * Returns a shorter pause, for one who polls for many: a quarter of the time that it has waited. What it waits for
     * then lies unused for only a small part of the wait.
     */
    public Duration pauseAfter(Duration waited) {
        long nanos = Math.max(MIN_PAUSE.toNanos(), Math.min(waited.toNanos() / 4, MAX_PAUSE.toNanos()));
        return withinLimit(BackOff.withJitter(Duration.ofNanos(nanos), scheduler.random()));
    }

    /** Returns a time in which everyone who polls looks at least once, or less if the time limit comes first. */
    public Duration longestPause() {
        return withinLimit(MAX_PAUSE);
    }

    private Duration withinLimit(Duration pause) {
        return Duration.ofNanos(Math.max(0, Math.min(pause.toNanos(), deadline - scheduler.nanoTime())));
    }
}
