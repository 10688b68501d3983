package dev.semel.internal;

import dev.semel.internal.runtime.Timer;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** The threads that all of a process's Semels share. They are daemons, and end when they have nothing to do. */
public final class Threads {
    private static final int WORKER_COUNT = 16;
    private static final long IDLE_SECONDS = 10;

    /** Renewals depend on this one thread, so nothing that may block, and no user's code, runs on it. */
    private static final Timer TIMER = new Timer(newScheduler());

    /** Runs asynchronous calls that name no executor. The limit on calls in flight bounds its queue. */
    public static final Executor WORKERS = unlessSimulated(newWorkers("semel-worker-"));

    /** Ends the calls whose executor has failed them, which may be {@link #WORKERS}. No work starts here. */
    public static final Executor FALLBACK = unlessSimulated(newWorkers("semel-fallback-"));

    /** Runs background tasks and resolvers, which may block. Whoever submits them limits their number. */
    public static final Executor BACKGROUND =
            unlessSimulated(Executors.newCachedThreadPool(daemons("semel-background-")));

    private Threads() {}

    /** Runs a short task that never blocks. */
    public static Future<?> after(Duration delay, Runnable task) {
        return Thread.currentThread() instanceof Simulator simulator
                ? simulator.after(delay, task)
                : TIMER.after(delay, task);
    }

    /** The clock that {@link #after} goes by: {@link System#nanoTime()}, except on a {@link Simulator}. */
    public static long nanoTime() {
        return Thread.currentThread() instanceof Simulator simulator ? simulator.nanoTime() : System.nanoTime();
    }

    /** This thread's source of jitter. */
    static RandomGenerator random() {
        return Thread.currentThread() instanceof Simulator simulator ? simulator.random() : ThreadLocalRandom.current();
    }

    /** Goes before each call that blocks until {@code ready}, since a {@link Simulator} has nobody to wake it. */
    public static void beforeBlocking(BooleanSupplier ready) {
        if (Thread.currentThread() instanceof Simulator simulator) {
            simulator.runUntil(ready);
        }
    }

    private static Executor unlessSimulated(Executor pool) {
        return task -> (Thread.currentThread() instanceof Simulator simulator ? simulator : pool).execute(task);
    }

    private static ScheduledThreadPoolExecutor newScheduler() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, daemons("semel-timer-"));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    private static Executor newWorkers(String prefix) {
        ThreadPoolExecutor workers = new ThreadPoolExecutor(
                WORKER_COUNT,
                WORKER_COUNT,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                daemons(prefix));
        workers.allowCoreThreadTimeOut(true);
        return workers;
    }

    private static ThreadFactory daemons(String prefix) {
        AtomicInteger count = new AtomicInteger();
        return task -> {
            Thread thread = new Thread(null, task, prefix + count.incrementAndGet(), 0, false);
            thread.setDaemon(true);
            return thread;
        };
    }
}
