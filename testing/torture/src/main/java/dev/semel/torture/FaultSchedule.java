package dev.semel.torture;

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

/** Gives each target a thread and a seeded series of faults. The series overlap, so faults also strike during others. */
final class FaultSchedule {

    private record Strike(long from, long to, Fault fault, String target, boolean struck) {}

    private final Queue<Strike> strikes = new ConcurrentLinkedQueue<>();
    private final CountDownLatch over = new CountDownLatch(1);
    private final Consumer<Throwable> onFailure;

    FaultSchedule(Consumer<Throwable> onFailure) {
        this.onFailure = onFailure;
    }

    /** Returns when the time is up, or there has been enough, and the last fault is over. */
    void run(List<FaultTarget> targets, Duration time, BooleanSupplier enough, SplittableRandom random)
            throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (FaultTarget target : targets) {
            SplittableRandom own = random.split();
            Thread thread = new Thread(() -> torment(target, time, own), "faults of " + target);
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

    /** The faults that were seen to strike. */
    Map<Fault, Long> counts() {
        Map<Fault, Long> counts = new EnumMap<>(Fault.class);
        strikes.stream().filter(Strike::struck).forEach(strike -> counts.merge(strike.fault, 1L, Long::sum));
        return counts;
    }

    List<String> log() {
        return strikes.stream()
                .map(strike -> "%1$tT.%1$tL to %2$tT.%2$tL %3$s, %4$s%5$s"
                        .formatted(
                                strike.from, strike.to, strike.target, strike.fault, strike.struck ? "" : " (missed)"))
                .sorted()
                .toList();
    }

    private void torment(FaultTarget target, Duration time, SplittableRandom random) {
        try {
            long rest = target.rest().toMillis();
            // However short the run, each target gets a fault within it.
            long first = Math.min(rest, time.toMillis() * 2 / 3);
            List<Fault> deck = new ArrayList<>();
            for (long pause = random.nextLong(first / 2, first + 1);
                    !over.await(pause, TimeUnit.MILLISECONDS);
                    pause = random.nextLong(rest / 2, rest * 3 / 2)) {
                if (deck.isEmpty()) {
                    deck.addAll(target.deck());
                    Collections.shuffle(deck, new Random(random.nextLong()));
                }
                Fault fault = deck.remove(0);
                long from = System.currentTimeMillis();
                boolean struck = target.suffer(fault, random.split());
                strikes.add(new Strike(from, System.currentTimeMillis(), fault, target.toString(), struck));
            }
        } catch (Exception | AssertionError e) {
            onFailure.accept(e);
        }
    }
}
