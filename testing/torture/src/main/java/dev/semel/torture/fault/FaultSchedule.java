package dev.semel.torture.fault;

import dev.semel.torture.harness.Polling;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * Gives each target a thread and a seeded series of faults. The series overlap, so faults also happen during others.
 */
public final class FaultSchedule {

    private record Injection(long from, long to, Fault fault, String target, boolean tookEffect) {}

    private final Queue<Injection> injections = new ConcurrentLinkedQueue<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private final Consumer<Throwable> onFailure;

    public FaultSchedule(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    /** Returns when the time is up, or {@code enough} is true, and the last fault is over. */
    public void run(List<FaultTarget> targets, Duration time, BooleanSupplier enough, SplittableRandom random)
            throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (FaultTarget target : targets) {
            SplittableRandom own = random.split();
            Thread thread = new Thread(() -> injectFaults(target, time, own), "faults of " + target);
            thread.start();
            threads.add(thread);
        }
        try {
            Polling.until(time, enough);
        } finally {
            over.countDown();
            for (Thread thread : threads) {
                thread.join();
            }
        }
    }

    /** The faults that were seen to take effect. */
    public Map<Fault, Long> counts() {
        Map<Fault, Long> counts = new EnumMap<>(Fault.class);
        injections.stream()
                .filter(Injection::tookEffect)
                .forEach(injection -> counts.merge(injection.fault, 1L, Long::sum));
        return counts;
    }

    public List<String> log() {
        return injections.stream()
                .map(injection -> "%1$tT.%1$tL to %2$tT.%2$tL %3$s, %4$s%5$s"
                        .formatted(
                                injection.from,
                                injection.to,
                                injection.target,
                                injection.fault,
                                injection.tookEffect ? "" : " (missed)"))
                .sorted()
                .toList();
    }

    private void injectFaults(FaultTarget target, Duration time, SplittableRandom random) {
        try {
            long interval = target.faultInterval().toMillis();
            // However short the run, each target gets a fault within it.
            long first = Math.min(interval, time.toMillis() * 2 / 3);
            List<Fault> faults = new ArrayList<>();
            for (long pause = random.nextLong(first / 2, first + 1);
                    !over.await(pause, TimeUnit.MILLISECONDS);
                    pause = random.nextLong(interval / 2, interval * 3 / 2)) {
                if (faults.isEmpty()) {
                    faults.addAll(target.faults());
                    Collections.shuffle(faults, new Random(random.nextLong()));
                }
                Fault fault = faults.remove(0);
                long from = System.currentTimeMillis();
                boolean tookEffect = target.inject(fault, random.split());
                injections.add(new Injection(from, System.currentTimeMillis(), fault, target.toString(), tookEffect));
            }
        } catch (Exception | AssertionError e) {
            onFailure.accept(e);
        }
    }
}
