package dev.semel.internal;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/**
 * A thread that stands in for the clock, for chance and for every other thread, so that a test can repeat a run of the
 * leased engine exactly. The engine reaches all of those through {@link Threads}, which defers to such a thread.
 */
public interface Simulator extends Executor {
    /** See {@link Threads#nanoTime()}. */
    long nanoTime();

    /** See {@link Threads#random()}. */
    RandomGenerator random();

    /** See {@link Threads#after}. */
    Future<?> after(Duration delay, Runnable task);

    /** Does what the other threads would do, until the caller need not block. */
    void runUntil(BooleanSupplier ready);
}
