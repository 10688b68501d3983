package dev.semel;

import dev.semel.internal.Threads;
import java.time.Duration;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * The executor of an asynchronous call, trusted with as little as possible. A task that it rejects, drops or sits on
 * would leave a key claimed for good, so that task runs on Semel's threads, and the call gives up. A task that it runs
 * on the submitting thread, as a saturated pool may, would stall the store or the renewals, so that one is moved too.
 */
final class ExecutorCarrier implements Carrier {
    /** See {@link Operation#inline()}. */
    static final Carrier INLINE = new Carrier() {
        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public boolean hasGivenUp() {
            return false;
        }
    };

    private final Thread caller = Thread.currentThread();
    private final Executor executor;
    private final Duration patience;
    private volatile boolean givenUp;

    private ExecutorCarrier(Executor executor, Duration patience) {
        this.executor = executor;
        this.patience = patience;
    }

    static Carrier of(Executor executor, Duration patience) {
        return executor == INLINE
                ? INLINE
                : new ExecutorCarrier(Objects.requireNonNull(executor, "executor"), patience);
    }

    @Override
    public void execute(Runnable task) {
        AtomicBoolean taken = new AtomicBoolean();
        Runnable rescue = () -> {
            if (taken.compareAndSet(false, true)) {
                givenUp = true;
                Threads.FALLBACK.execute(task);
            }
        };
        Future<?> timer = Threads.after(patience, rescue);
        Thread submitter = Thread.currentThread();
        AtomicBoolean submitting = new AtomicBoolean(true);
        try {
            executor.execute(() -> {
                timer.cancel(false);
                if (!taken.compareAndSet(false, true)) {
                    return;
                }
                if (submitting.get() && Thread.currentThread().equals(submitter) && !submitter.equals(caller)) {
                    Threads.WORKERS.execute(task);
                } else {
                    task.run();
                }
            });
        } catch (RejectedExecutionException e) {
            timer.cancel(false);
            rescue.run();
        } finally {
            submitting.set(false);
        }
    }

    @Override
    public boolean hasGivenUp() {
        return givenUp;
    }

    @Override
    public Executor forResolver() {
        return executor == Threads.WORKERS ? Question::runInBackground : this;
    }
}
