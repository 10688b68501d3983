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
final class Timer {
    static final Duration HOLDING_TIME = Duration.ofMillis(50);

    private final ScheduledExecutorService executor;
    private final AtomicReference<@Nullable Timeout> newest = new AtomicReference<>();
    private final AtomicBoolean flushPlanned = new AtomicBoolean();

    Timer(ScheduledExecutorService executor) {
        this.executor = executor;
    }

    Future<?> after(Duration delay, Runnable task) {
        if (delay.compareTo(HOLDING_TIME) <= 0) {
            return executor.schedule(task, delay.toNanos(), NANOSECONDS);
        }
        Timeout timeout = new Timeout(task, System.nanoTime() + delay.toNanos());
        push(timeout);
        planFlush();
        return timeout;
    }

    private void push(Timeout timeout) {
        do {
            timeout.older = newest.get();
        } while (!newest.compareAndSet(timeout.older, timeout));
    }

    /** If the executor fails, as it does when memory runs short, the next task plans the flush. */
    private void planFlush() {
        if (!flushPlanned.get() && flushPlanned.compareAndSet(false, true)) {
            try {
                executor.schedule(this::flush, HOLDING_TIME.toNanos(), NANOSECONDS);
            } catch (RuntimeException | Error e) {
                flushPlanned.set(false);
                throw e;
            }
        }
    }

    private void flush() {
        flushPlanned.set(false);
        Timeout next = newest.getAndSet(null);
        boolean failed = false;
        while (next != null) {
            Timeout timeout = next;
            next = timeout.older;
            timeout.older = null;
            try {
                timeout.scheduleUnlessCancelled();
            } catch (RuntimeException | Error e) {
                push(timeout);
                failed = true;
            }
        }
        if (failed) {
            planFlush();
        }
    }

    private final class Timeout extends FutureTask<@Nullable Void> {
        private final long dueAt;
        private @Nullable Timeout older;
        private volatile @Nullable Future<?> scheduled;

        Timeout(Runnable task, long dueAt) {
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
