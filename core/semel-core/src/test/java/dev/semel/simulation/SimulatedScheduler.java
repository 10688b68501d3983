package dev.semel.simulation;

import dev.semel.internal.runtime.Scheduler;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.random.RandomGenerator;

/** Hands the engine's clock, timers, threads and waits to the simulation's event loop. */
final class SimulatedScheduler implements Scheduler {
    private final EventLoop loop;
    private final Executor threads;

    SimulatedScheduler(EventLoop loop) {
        this.loop = loop;
        this.threads = task -> loop.start(Duration.ZERO, loop.current(), task);
    }

    @Override
    public long nanoTime() {
        return loop.current().machine.clockOffset + loop.now();
    }

    @Override
    public long currentTimeMillis() {
        return nanoTime() / EventLoop.MILLISECOND;
    }

    @Override
    public RandomGenerator random() {
        return loop.random;
    }

    @Override
    public Future<?> after(Duration delay, Runnable task) {
        return loop.after(delay, task);
    }

    @Override
    public Executor workers() {
        return threads;
    }

    @Override
    public Executor fallback() {
        return threads;
    }

    @Override
    public Executor background() {
        return threads;
    }

    @Override
    public <V> V join(CompletableFuture<V> future) {
        loop.runUntil(future::isDone);
        return future.join();
    }

    @Override
    public <V> V take(BlockingQueue<V> queue) {
        loop.runUntil(() -> !queue.isEmpty());
        return queue.remove();
    }

    @Override
    public void sleep(Duration time) {
        loop.sleep(time);
    }
}
