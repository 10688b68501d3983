package dev.semel.simulation;

import dev.semel.internal.Simulator;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.random.RandomGenerator;

/** A thread that hands the engine's timers, threads and waits to the scheduler that it is lent to. */
final class SimulatorThread extends Thread implements Simulator {
    private static final Executor POOL = Executors.newCachedThreadPool(SimulatorThread::new);

    private Scheduler scheduler;

    private SimulatorThread(Runnable worker) {
        super(worker, "simulator");
        setDaemon(true);
    }

    /** Runs a task on an idle thread. */
    static void lend(Scheduler scheduler, Runnable task) {
        POOL.execute(() -> {
            ((SimulatorThread) currentThread()).scheduler = scheduler;
            task.run();
        });
    }

    @Override
    public long nanoTime() {
        return scheduler.current().machine.clockOffset + scheduler.now();
    }

    @Override
    public RandomGenerator random() {
        return scheduler.random;
    }

    @Override
    public Future<?> after(Duration delay, Runnable task) {
        return scheduler.after(delay, task);
    }

    @Override
    public void execute(Runnable task) {
        scheduler.start(Duration.ZERO, scheduler.current(), task);
    }

    @Override
    public void runUntil(BooleanSupplier ready) {
        scheduler.runUntil(ready);
    }
}
