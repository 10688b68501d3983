package dev.semel.internal.runtime;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.time.Duration;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks after a delay, and is cheap for those that are cancelled soon, as nearly every time-out and renewal is.
 *
 * <p>A scheduled executor takes a lock to add a task and again to drop it, and often wakes its thread. So a distant
 * task first waits on a lock-free stack, and goes to the executor, with its exact time, only if it outlives that wait.
 */
public final class Timer {
    static final Duration PROBATION = Duration.ofMillis(50);

    private final ScheduledExecutorService executor;
    private final AtomicReference<@Nullable Alarm> newest = new AtomicReference<>();
    private final AtomicBoolean sweepPlanned = new AtomicBoolean();

    public Timer(ScheduledExecutorService executor) {
        this.executor = executor;
    }

    public Future<?> after(Duration delay, Runnable task) {
        if (delay.compareTo(PROBATION) <= 0) {
            return executor.schedule(task, delay.toNanos(), NANOSECONDS);
        }
        Alarm alarm = new Alarm(task, System.nanoTime() + delay.toNanos());
        push(alarm);
        planSweep();
        return alarm;
    }

    private void push(Alarm alarm) {
        do {
            alarm.older = newest.get();
        } while (!newest.compareAndSet(alarm.older, alarm));
    }

    /** If the executor fails, as it does when memory runs short, the next task plans the sweep. */
    private void planSweep() {
        if (!sweepPlanned.get() && sweepPlanned.compareAndSet(false, true)) {
            try {
                executor.schedule(this::sweep, PROBATION.toNanos(), NANOSECONDS);
            } catch (RuntimeException | Error e) {
                sweepPlanned.set(false);
                throw e;
            }
        }
    }

    private void sweep() {
        sweepPlanned.set(false);
        Alarm next = newest.getAndSet(null);
        boolean failed = false;
        while (next != null) {
            Alarm alarm = next;
            next = alarm.older;
            alarm.older = null;
            try {
                alarm.scheduleUnlessCancelled();
            } catch (RuntimeException | Error e) {
                push(alarm);
                failed = true;
            }
        }
        if (failed) {
            planSweep();
        }
    }

    private final class Alarm extends FutureTask<@Nullable Void> {
        private final long dueAt;
        private @Nullable Alarm older;
        private volatile @Nullable Future<?> scheduled;

        Alarm(Runnable task, long dueAt) {
            super(task, null);
            this.dueAt = dueAt;
        }

        void scheduleUnlessCancelled() {
            if (!isCancelled()) {
                scheduled = executor.schedule(this, dueAt - System.nanoTime(), NANOSECONDS);
                done(); // For a cancellation that came between the two lines above.
            }
        }

        @Override
        protected void done() {
            Future<?> entry = scheduled;
            if (entry != null && isCancelled()) {
                entry.cancel(false);
            }
        }
    }
}
