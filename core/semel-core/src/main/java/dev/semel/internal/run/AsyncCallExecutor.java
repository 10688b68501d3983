package dev.semel.internal.run;

import dev.semel.internal.doubt.ResolverCall;
import dev.semel.internal.runtime.Scheduler;
import dev.semel.internal.runtime.StoreClient;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Guards against the executor that a user gave for an asynchronous call. A task that it rejects, drops or delays would
 * leave a key claimed for ever, so that task runs on Semel's threads, and the call gives up. A task that it runs on the
 * submitting thread, as a saturated pool may, would stall the store or the renewals, so that one is moved too.
 */
public final class AsyncCallExecutor implements CallExecutor {
    private final Thread caller = Thread.currentThread();
    private final Executor executor;
    private final Scheduler scheduler;
    private final Duration timeout;
    private volatile boolean givenUp;

    AsyncCallExecutor(Executor executor, StoreClient store) {
        this.executor = executor;
        this.scheduler = store.scheduler();
        this.timeout = store.writeTimeout();
    }

    @Override
    public void execute(Runnable task) {
        AtomicBoolean taken = new AtomicBoolean();
        Runnable rescue = () -> {
            if (taken.compareAndSet(false, true)) {
                givenUp = true;
                scheduler.fallback().execute(task);
            }
        };
        Future<?> timer = scheduler.after(timeout, rescue);
        Thread submitter = Thread.currentThread();
        AtomicBoolean submitting = new AtomicBoolean(true);
        try {
            executor.execute(() -> {
                timer.cancel(false);
                if (!taken.compareAndSet(false, true)) {
                    return;
                }
                if (submitting.get() && Thread.currentThread().equals(submitter) && !submitter.equals(caller)) {
                    scheduler.workers().execute(task);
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
        return executor == scheduler.workers() ? ResolverCall.ownThreads(scheduler) : this;
    }
}
