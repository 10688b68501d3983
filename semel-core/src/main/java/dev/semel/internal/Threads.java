package dev.semel.internal;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The threads that all of a process's Semels share. They are daemons, and end when they have nothing to do. */
public final class Threads {
    private static final int WORKER_COUNT = 16;
    private static final long IDLE_SECONDS = 10;

    /** Renewals depend on this one thread, so nothing that may block, and no user's code, runs on it. */
    private static final ScheduledThreadPoolExecutor TIMER = newTimer();

    /** Runs asynchronous calls that name no executor. The limit on calls in flight bounds its queue. */
    public static final Executor WORKERS = newWorkers();

    /** Runs background tasks that block. Each Semel has only a few at a time. */
    public static final ExecutorService BACKGROUND = Executors.newCachedThreadPool(daemons("semel-background-"));

    private Threads() {}

    /** Runs a short task that never blocks. */
    public static Future<?> after(Duration delay, Runnable task) {
        return TIMER.schedule(task, delay.toNanos(), TimeUnit.NANOSECONDS);
    }

    private static ScheduledThreadPoolExecutor newTimer() {
        ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(1, daemons("semel-timer-"));
        timer.setRemoveOnCancelPolicy(true);
        timer.setKeepAliveTime(IDLE_SECONDS, TimeUnit.SECONDS);
        timer.allowCoreThreadTimeOut(true);
        return timer;
    }

    private static Executor newWorkers() {
        ThreadPoolExecutor workers = new ThreadPoolExecutor(
                WORKER_COUNT,
                WORKER_COUNT,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                daemons("semel-worker-"));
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
