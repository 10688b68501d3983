package dev.semel.spring.internal.method;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;

/**
 * Runs an asynchronous call on its caller's thread until the method has started, because the method may need that
 * thread's principal and request. Later tasks run on the default executor of {@link CompletableFuture}.
 */
final class CallerThreadExecutor implements Executor {
    private static final Executor DEFAULT_EXECUTOR = new CompletableFuture<>().defaultExecutor();

    private final Queue<Runnable> tasks = new ArrayDeque<>();
    private final Semaphore wakeUps = new Semaphore(0);
    private boolean callerReleased;

    @Override
    public synchronized void execute(Runnable task) {
        if (callerReleased) {
            DEFAULT_EXECUTOR.execute(task);
        } else {
            tasks.add(task);
            wakeUps.release();
        }
    }

    synchronized void releaseCaller() {
        callerReleased = true;
        wakeUps.release();
    }

    /** Runs tasks on this thread. It ignores interrupts, which is safe because the engine limits every wait. */
    void runUntilReleased() {
        for (Runnable task = next(); task != null; task = next()) {
            task.run();
        }
    }

    private @Nullable Runnable next() {
        wakeUps.acquireUninterruptibly();
        synchronized (this) {
            return tasks.poll();
        }
    }
}
