package dev.semel.internal.runtime;

import dev.semel.internal.DaemonThreads;
import java.time.Duration;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.random.RandomGenerator;

/** The real clock, and the threads that all Semels in a process share. They are daemons, and end when they are idle. */
public final class SystemScheduler implements Scheduler {
    public static final Scheduler SHARED = new SystemScheduler();

    private static final int WORKER_THREADS = 16;
    private static final long IDLE_SECONDS = 10;

    private final Timer timer = new Timer(newTimerThread());
    private final Executor workers = newPool("semel-worker-");
    private final Executor fallback = newPool("semel-fallback-");
    private final Executor background = Executors.newCachedThreadPool(DaemonThreads.numbered("semel-background-"));

    private SystemScheduler() {}

    @Override
    public long nanoTime() {
        return System.nanoTime();
    }

    @Override
    public long currentTimeMillis() {
        return System.currentTimeMillis();
    }

    @Override
    public RandomGenerator random() {
        return ThreadLocalRandom.current();
    }

    @Override
    public Future<?> after(Duration delay, Runnable task) {
        return timer.after(delay, task);
    }

    @Override
    public Executor workers() {
        return workers;
    }

    @Override
    public Executor fallback() {
        return fallback;
    }

    @Override
    public Executor background() {
        return background;
    }

    @Override
    public <V> V join(CompletableFuture<V> future) {
        return future.join();
    }

    @Override
    public <V> V take(BlockingQueue<V> queue) throws InterruptedException {
        return queue.take();
    }

    @Override
    public void sleep(Duration time) throws InterruptedException {
        TimeUnit.NANOSECONDS.sleep(time.toNanos());
    }

    private static ScheduledThreadPoolExecutor newTimerThread() {
        ScheduledThreadPoolExecutor thread = new ScheduledThreadPoolExecutor(1, DaemonThreads.numbered("semel-timer-"));
        thread.setRemoveOnCancelPolicy(true);
        return endingWhenIdle(thread);
    }

    private static Executor newPool(String prefix) {
        return endingWhenIdle(
                (ThreadPoolExecutor) Executors.newFixedThreadPool(WORKER_THREADS, DaemonThreads.numbered(prefix)));
    }

    private static <P extends ThreadPoolExecutor> P endingWhenIdle(P pool) {
        pool.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }
}
