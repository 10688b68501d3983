package dev.semel.gateway.internal.admin;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.function.Supplier;

/** The last five minutes of calls, so that the chart is full as soon as it is opened. Confined to the event loop. */
final class TrafficHistory {
    static final Duration STEP = Duration.ofSeconds(5);
    static final int STEPS = 60;

    record Counts(long firstRuns, long replays, long refusals) {
        Counts minus(Counts earlier) {
            return new Counts(firstRuns - earlier.firstRuns, replays - earlier.replays, refusals - earlier.refusals);
        }
    }

    private final Supplier<Counts> totals;
    private final Deque<Counts> ended = new ArrayDeque<>();
    private Counts before = new Counts(0, 0, 0);

    TrafficHistory(Supplier<Counts> totals) {
        this.totals = totals;
    }

    void endStep() {
        Counts now = totals.get();
        ended.addLast(now.minus(before));
        before = now;
        if (ended.size() == STEPS) {
            ended.removeFirst();
        }
    }

    /** Returns the steps, oldest first. The last step has not ended yet. */
    List<Counts> steps() {
        List<Counts> steps = new ArrayList<>(ended);
        steps.add(totals.get().minus(before));
        return steps;
    }
}
