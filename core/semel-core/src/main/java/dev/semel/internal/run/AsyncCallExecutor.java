package dev.semel.internal.run;

import dev.semel.Operation;
import dev.semel.internal.Threads;
import dev.semel.internal.doubt.ResolverCall;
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
public final class AsyncCallExecutor implements CallExecutor {
    /** See {@link Operation#inline()}. */
    public static final CallExecutor INLINE = new CallExecutor() {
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

    private AsyncCallExecutor(Executor executor, Duration patience) {
        this.executor = executor;
        this.patience = patience;
    }

    public static CallExecutor of(Executor executor, Duration patience) {
        return executor == INLINE
                ? INLINE
                : new AsyncCallExecutor(Objects.requireNonNull(executor, "executor"), patience);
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
        return executor == Threads.WORKERS ? ResolverCall::runInBackground : this;
    }
}
