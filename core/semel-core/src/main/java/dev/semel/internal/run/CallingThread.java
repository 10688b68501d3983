package dev.semel.internal.run;

import dev.semel.internal.Causes;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.runtime.Scheduler;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.LinkedBlockingQueue;

/** The thread that made a synchronous call, as that call's executor. It gives up when it is interrupted. */
final class CallingThread implements CallExecutor {
    private final Thread thread = Thread.currentThread();
    private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();
    private final Scheduler scheduler;

    CallingThread(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
    }

    @Override
    public boolean hasGivenUp() {
        return thread.isInterrupted();
    }

    @Override
    public boolean waitsForStore() {
        return true;
    }

    /** Runs tasks until one of them completes {@code result}. Each wait is bounded, so an interrupt need not end it. */
    <V> V runUntil(CompletableFuture<V> result) {
        while (!result.isDone()) {
            nextTask().run();
        }
        try {
            return result.join();
        } catch (CompletionException e) {
            throw Outcomes.rethrow(Causes.unwrap(e));
        }
    }

    private Runnable nextTask() {
        boolean interrupted = false;
        try {
            while (true) {
                try {
                    return scheduler.take(tasks);
                } catch (InterruptedException e) {
                    interrupted = true;
                }
            }
        } finally {
            if (interrupted) {
                thread.interrupt();
            }
        }
    }
}
