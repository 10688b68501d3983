package dev.semel.internal;

import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;

/**
 * The executor of one asynchronous call whose adapter blocks until the work has started, and again until its outcome is
 * stored. The thread that waits runs the call's tasks, which saves passing each to a pool and back.
 *
 * <p>No task runs unless a thread is in {@link #runUntil}. One thread at a time may be.
 */
public final class AwaitedTasks implements Executor {
    private final Queue<Runnable> tasks = new ConcurrentLinkedQueue<>();
    private final Semaphore wakeUps = new Semaphore(0);

    @Override
    public void execute(Runnable task) {
        tasks.add(task);
        wakeUps.release();
    }

    /** Runs tasks until the stage is done, and joins it. The engine limits every wait, so interrupts are ignored. */
    public <V> V runUntil(CompletableFuture<V> stage) {
        stage.whenComplete((value, failure) -> wakeUps.release());
        while (!stage.isDone()) {
            Runnable task = tasks.poll();
            if (task == null) {
                wakeUps.acquireUninterruptibly();
            } else {
                task.run();
            }
        }
        return stage.join();
    }
}
