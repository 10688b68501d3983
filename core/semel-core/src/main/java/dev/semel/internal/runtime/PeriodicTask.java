package dev.semel.internal.runtime;

import java.time.Duration;
import java.util.concurrent.Future;
import org.jspecify.annotations.Nullable;

/** A background task that is repeated until it is stopped, whatever it throws. */
public final class PeriodicTask {
    private final String name;
    private final Scheduler scheduler;
    private final Duration interval;
    private final Runnable task;
    private volatile boolean stopped;
    private volatile boolean failing;
    private volatile @Nullable Future<?> next;

    public PeriodicTask(String name, Scheduler scheduler, Duration interval, Runnable task) {
        this.name = name;
        this.scheduler = scheduler;
        this.interval = interval;
        this.task = task;
    }

    public void start() {
        if (!stopped) {
            next = scheduler.after(interval, () -> scheduler.background().execute(this::runOnce));
        }
    }

    public void stop() {
        stopped = true;
        Future<?> timer = next;
        if (timer != null) {
            timer.cancel(false);
        }
    }

    private void runOnce() {
        try {
            if (!stopped) {
                task.run();
            }
            failing = false;
        } catch (RuntimeException e) {
            if (!failing && !stopped) {
                Events.LOG.warn("The {} failed, and will be tried again: {}", name, e.toString());
            }
            failing = true;
        } finally {
            start();
        }
    }
}
