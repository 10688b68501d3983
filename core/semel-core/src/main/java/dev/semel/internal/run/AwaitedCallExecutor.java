package dev.semel.internal.run;

import dev.semel.internal.AwaitedTasks;
import dev.semel.internal.doubt.ResolverCall;
import dev.semel.internal.runtime.Scheduler;
import java.util.concurrent.Executor;

/** Runs an asynchronous call on the threads that wait for it. Those neither drop nor delay a task, so it needs no guard. */
record AwaitedCallExecutor(AwaitedTasks tasks, Scheduler scheduler) implements CallExecutor {
    @Override
    public void execute(Runnable task) {
        tasks.execute(task);
    }

    @Override
    public boolean hasGivenUp() {
        return false;
    }

    @Override
    public boolean waitsForStore() {
        return true;
    }

    @Override
    public Executor forResolver() {
        return ResolverCall.ownThreads(scheduler);
    }
}
