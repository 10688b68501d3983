package dev.semel.simulation;

import dev.semel.internal.Simulator;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.random.RandomGenerator;
import java.util.stream.LongStream;

/** Runs simulations one after another, and hands the engine's timers, threads and waits to the current scheduler. */
final class SimulatorThread extends Thread implements Simulator {
    private final LongStream seeds;
    private final Consumer<Simulation> finished;
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private Scheduler scheduler;

    private SimulatorThread(LongStream seeds, Consumer<Simulation> finished) {
        super("simulator");
        this.seeds = seeds;
        this.finished = finished;
        setDaemon(true);
    }

    /** Runs each seed and passes the finished run on, until that throws. */
    static void simulate(LongStream seeds, Consumer<Simulation> finished) {
        SimulatorThread thread = new SimulatorThread(seeds, finished);
        thread.start();
        Throwable failure = thread.done.handle((nothing, thrown) -> thrown).join();
        if (failure != null) {
            throw failure instanceof AssertionError error ? error : new AssertionError(failure);
        }
    }

    @Override
    public void run() {
        try {
            seeds.forEach(seed -> {
                scheduler = new Scheduler(seed);
                finished.accept(new Simulation(seed, scheduler).run());
            });
            done.complete(null);
        } catch (Throwable thrown) {
            done.completeExceptionally(thrown);
        }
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
        scheduler.after(Duration.ZERO, task);
    }

    @Override
    public void runUntil(BooleanSupplier ready) {
        scheduler.runUntil(ready);
    }
}
