package dev.semel.internal.runtime;

import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;

/** The engine's clock, threads and source of randomness. It reaches them in no other way, so a test can control them. */
public interface Scheduler {
    /** Returns the time for measuring intervals, as {@link System#nanoTime()} does. */
    long nanoTime();

    /** Returns this node's time of day. Leases and expiry never depend on it. */
    long currentTimeMillis();

    /** Returns the current thread's source of jitter. */
    RandomGenerator random();

    /** Runs a task after a delay. Renewals share its thread, so the task must never block or run a user's code. */
    Future<?> after(Duration delay, Runnable task);

    /** Returns the executor of asynchronous calls that name none. The limit on calls in flight bounds its queue. */
    Executor workers();

    /** Returns the executor that ends a call when the call's own executor, even {@link #workers}, has failed. */
    Executor fallback();

    /** Returns the executor for tasks that may block. Whoever submits them limits their number. */
    Executor background();

    /** Blocks as {@link CompletableFuture#join} does. */
    <V> V join(CompletableFuture<V> future);

    /** Blocks as {@link BlockingQueue#take} does. */
    <V> V take(BlockingQueue<V> queue) throws InterruptedException;

    /** Blocks as {@link Thread#sleep} does. */
    void sleep(Duration time) throws InterruptedException;
}
