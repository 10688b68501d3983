package dev.semel.internal.run;

import dev.semel.internal.AwaitedTasks;
import dev.semel.internal.runtime.StoreClient;
import java.util.Objects;
import java.util.concurrent.Executor;

/**
 * Where a call's own code runs: its work, its codecs and its resolver. The engine is written once, without blocking,
 * and a synchronous call is the same engine with the caller's thread as its executor.
 */
public interface CallExecutor extends Executor {
    /** Returns the executor for an asynchronous call that its user runs on {@code executor}. */
    static CallExecutor of(Executor executor, StoreClient store) {
        if (executor instanceof AwaitedTasks tasks) {
            return new AwaitedCallExecutor(tasks, store.scheduler());
        }
        return executor instanceof Inline inline
                ? inline
                : new AsyncCallExecutor(Objects.requireNonNull(executor, "executor"), store);
    }

    /** Returns whether the caller has gone, so that no work should start. Tasks still run, to release the record. */
    boolean hasGivenUp();

    /** Returns whether the thread of a task goes on to wait for the next one, so that a store may borrow it. */
    default boolean waitsForStore() {
        return false;
    }

    /** Returns where to call a resolver. It may block for long, so never on threads that other operations share. */
    default Executor forResolver() {
        return this;
    }

    /** See {@link dev.semel.Operation#inline()}. */
    enum Inline implements CallExecutor {
        EXECUTOR;

        @Override
        public void execute(Runnable task) {
            task.run();
        }

        @Override
        public boolean hasGivenUp() {
            return false;
        }
    }
}
