package dev.semel.torture.harness;

import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import java.util.function.Supplier;

/** The one thread on which the clients, the bank and the ledger run, so that none of them needs a lock. */
public final class EventLoop implements AutoCloseable {
    /** Milliseconds by which this clock and a store's may disagree about an interval. */
    public static final long CLOCK_TOLERANCE_MILLIS = 100;

    public final Vertx vertx =
            Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1).setBlockedThreadCheckInterval(3_600_000));

    private final Context context = vertx.getOrCreateContext();
    private final LongSupplier clock;

    /** @param onFailure gets what a task throws, after which the ledger cannot be trusted */
    public EventLoop(Consumer<Throwable> onFailure) {
        this(onFailure, steadyClock());
    }

    public EventLoop(Consumer<Throwable> onFailure, LongSupplier clock) {
        this.clock = clock;
        vertx.exceptionHandler(onFailure::accept);
    }

    /** Milliseconds since 1970, as in the nodes' logs, on a clock that never jumps. */
    public long now() {
        return clock.getAsLong();
    }

    private static LongSupplier steadyClock() {
        long originNanos = System.nanoTime();
        long originMillis = System.currentTimeMillis();
        return () -> originMillis + (System.nanoTime() - originNanos) / 1_000_000;
    }

    public void execute(Runnable task) {
        context.runOnContext(nothing -> task.run());
    }

    /** Returns the timer's id. */
    public long after(long millis, Runnable task) {
        return vertx.setTimer(Math.max(1, millis), timer -> task.run());
    }

    /** Runs a task on the loop, from another thread, and waits for its result. */
    public <T> T get(Supplier<T> task) {
        return CompletableFuture.supplyAsync(task, this::execute).join();
    }

    /** The same, for a task that ends later. */
    public <T> T await(Supplier<Future<T>> task) {
        return get(task).toCompletionStage().toCompletableFuture().join();
    }

    @Override
    public void close() {
        vertx.close().toCompletionStage().toCompletableFuture().join();
    }
}
