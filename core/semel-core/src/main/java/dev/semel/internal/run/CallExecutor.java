package dev.semel.internal.run;

import dev.semel.internal.Threads;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.runtime.Stages;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;

/**
 * Where a call's own code runs: its work, its codecs and its resolver. The engine is written once, without blocking,
 * and a synchronous call is that same engine carried by the caller's thread.
 */
public interface CallExecutor extends Executor {

    /** Whether the caller has gone, so that no work should start. Tasks still run, to put things in order. */
    boolean hasGivenUp();

    /** Where a resolver is asked. It may block for long, so that is never on threads that other operations share. */
    default Executor forResolver() {
        return this;
    }

    /** The thread that made a synchronous call. It gives up when it is interrupted. */
    final class CallingThread implements CallExecutor {
        private final Thread thread = Thread.currentThread();
        private final BlockingQueue<Runnable> tasks = new LinkedBlockingQueue<>();

        @Override
        public void execute(Runnable task) {
            tasks.add(task);
        }

        @Override
        public boolean hasGivenUp() {
            return thread.isInterrupted();
        }

        /** Runs tasks until one of them completes {@code result}. Each wait is bounded, so an interrupt can wait too. */
        <V> V carry(CompletableFuture<V> result) {
            while (!result.isDone()) {
                nextTask().run();
            }
            try {
                return result.join();
            } catch (CompletionException e) {
                throw Outcomes.rethrow(Stages.causeOf(e));
            }
        }

        private Runnable nextTask() {
            Threads.beforeBlocking(() -> !tasks.isEmpty());
            boolean interrupted = false;
            try {
                while (true) {
                    try {
                        return tasks.take();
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
}
