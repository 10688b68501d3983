package dev.semel.torture.drain;

import dev.semel.torture.drain.DrainNode.Command;
import dev.semel.torture.fault.FaultTarget;
import dev.semel.torture.harness.Polling;
import io.vertx.core.json.JsonObject;
import java.io.PrintStream;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;

/** The part of a drain in which the nodes are up. Each round builds a backlog while work is held back, and then releases it. */
final class Rounds {
    private static final Duration STALL = Duration.ofSeconds(60);
    private static final double MEBIBYTE = 1 << 20;

    private final DrainPlan plan;
    private final DrainNodes nodes;
    private final JsonObject figures;
    private final PrintStream progress;
    private int submitted;
    private int submittedFailing;
    private int parked;
    private long largestHeap;

    Rounds(DrainPlan plan, DrainNodes nodes, JsonObject figures, PrintStream progress) {
        this.plan = plan;
        this.nodes = nodes;
        this.figures = figures;
        this.progress = progress;
    }

    /** The operations are numbered from 0 up to this. */
    int submitted() {
        return submitted;
    }

    /** Drains the large backlog beside the parked records, and injects the store's fault when a third is done. */
    void interrupted(FaultTarget store) throws Exception {
        setParked(plan.parked());
        double seconds = round(plan.operations(), () -> {
            awaitFinished(plan.operations() / 3);
            long done = nodes.sum(Command.COUNT_FINISHED);
            if (done >= plan.operations() || !store.inject(store.faults().get(0), new SplittableRandom())) {
                throw new IllegalStateException("The fault missed the drain; give it more operations");
            }
            return figures.put("fault", store.faults().get(0).toString()).put("faultAfter", done);
        });
        figures.put("seconds", rounded(seconds))
                .put("perSecond", Math.round(plan.operations() / seconds))
                .put("finishedByNode", nodes.each(Command.COUNT_FINISHED))
                .put("largestLiveHeapMiB", rounded(largestHeap / MEBIBYTE));
    }

    /** The order is with, without, without, with, and so on, so that a machine or a table that slows down favours neither. */
    void timed() throws Exception {
        List<Double> with = new ArrayList<>();
        List<Double> without = new ArrayList<>();
        for (int round = 0; round < 2 * plan.pairs(); round++) {
            boolean hasParked = round % 4 == 0 || round % 4 == 3;
            setParked(hasParked ? plan.parked() : 0);
            (hasParked ? with : without).add(rounded(round(plan.roundOperations(), () -> true)));
        }
        if (plan.pairs() > 0) {
            figures.put("secondsWithParked", with)
                    .put("secondsWithoutParked", without)
                    .put("parkedRatio", rounded(sum(with) / sum(without)));
        }
    }

    /** Returns the seconds from the release until no record is unfinished. */
    private double round(int size, Callable<?> meanwhile) throws Exception {
        nodes.each(Command.HOLD);
        long finishedBefore = nodes.sum(Command.COUNT_FINISHED);
        submitted += size;
        nodes.submit(Command.SUBMIT, submitted - size, submitted);
        measureHeaps();
        long requestsBefore = nodes.sum(Command.COUNT_STORE_REQUESTS);
        long start = System.nanoTime();
        nodes.each(Command.RELEASE);
        meanwhile.call();
        awaitFinished(finishedBefore + size);
        if (!Polling.until(STALL, () -> nodes.askOne(Command.COUNT_UNFINISHED) == 0)) {
            throw new IllegalStateException("Records were unfinished a minute after the last step");
        }
        double seconds = (System.nanoTime() - start) / 1e9;
        measureHeaps();
        requireParked(Duration.ZERO);
        double requestsEach = (double) (nodes.sum(Command.COUNT_STORE_REQUESTS) - requestsBefore) / size;
        progress.printf(
                "drain: %d operations beside %d parked ones in %.1f s, with %.2f store requests each%n",
                size, parked, seconds, requestsEach);
        return seconds;
    }

    private void awaitFinished(long count) throws InterruptedException {
        while (true) {
            long before = nodes.sum(Command.COUNT_FINISHED);
            if (Polling.until(STALL, () -> nodes.sum(Command.COUNT_FINISHED) >= count)) {
                return;
            }
            if (nodes.sum(Command.COUNT_FINISHED) == before) {
                throw new IllegalStateException("No operation was finished for a minute");
            }
        }
    }

    private void setParked(int count) throws InterruptedException {
        Duration timeout = STALL.plusMillis(10L * plan.parked());
        if (count > parked) {
            nodes.submit(Command.SUBMIT_FAILING, submittedFailing, submittedFailing + count);
            submittedFailing += count;
        }
        parked = count;
        if (count == 0) {
            Polling.until(timeout, () -> nodes.askOne(Command.ABANDON_SOME_PARKED) == 0);
        }
        requireParked(timeout);
    }

    private void requireParked(Duration timeout) throws InterruptedException {
        if (!Polling.until(timeout, () -> nodes.askOne(Command.COUNT_PARKED) == parked)) {
            throw new IllegalStateException(
                    nodes.askOne(Command.COUNT_PARKED) + " records are parked, and " + parked + " should be");
        }
    }

    private void measureHeaps() {
        largestHeap = Math.max(largestHeap, Collections.max(nodes.each(Command.MEASURE_HEAP)));
    }

    private static double sum(List<Double> seconds) {
        return seconds.stream().mapToDouble(Double::doubleValue).sum();
    }

    private static double rounded(double value) {
        return Math.round(value * 1_000) / 1_000.0;
    }
}
