package dev.semel.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.RefusedException.Reason;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Drives the real engine through seeded runs, and holds it to the reference models and the {@link Bank}. {@code
 * -Dsemel.seeds=N} runs more seeds, and {@code -Dsemel.seed=N} prints the trace of one.
 */
class SimulationTest {
    private static final long USUAL_SEEDS = 2_000;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each run is bounded, but their number is the user's choice.
    void leasedCallsKeepToTheModelAndReachAllOfIt() throws InterruptedException {
        playSeeds(LeasedSimulation::new, allThatLeasedCallsReach());
    }

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS)
    void durableWorkKeepsToTheModelAndReachesAllOfIt() throws InterruptedException {
        playSeeds(DurableSimulation::new, allThatDurableWorkReaches());
    }

    @Test
    void aSeedAlwaysTellsTheSameStoryWhateverRanBeforeIt() throws InterruptedException {
        List<String> forwards = new ArrayList<>();
        List<String> backwards = new ArrayList<>();

        for (int seed = 0; seed < 100; seed++) {
            forwards.add(storiesOf(seed));
            backwards.add(0, storiesOf(99 - seed));
        }

        assertThat(forwards).doesNotHaveDuplicates().isEqualTo(backwards);
    }

    private static String storiesOf(long seed) throws InterruptedException {
        return new LeasedSimulation(seed).play().story()
                + new DurableSimulation(seed).play().story();
    }

    private static void playSeeds(LongFunction<Simulation<?>> simulation, List<String> toReach)
            throws InterruptedException {
        Long only = Long.getLong("semel.seed");
        long count = only == null ? Long.getLong("semel.seeds", USUAL_SEEDS) : 1;
        Map<String, Integer> runsThatReached = new TreeMap<>();

        for (long i = 0; i < count; i++) {
            Simulation<?> run = simulation.apply(only == null ? i : only).play();
            failIfBroken(run);
            run.loop.reached.forEach(what -> runsThatReached.merge(what, 1, Integer::sum));
            if (only != null) {
                System.out.println(run.story());
            }
        }

        runsThatReached.forEach((what, runs) -> System.out.println(runs + "\t" + what));
        if (count >= USUAL_SEEDS) {
            assertThat(runsThatReached.keySet()).containsAll(toReach);
        }
    }

    private static void failIfBroken(Simulation<?> run) {
        String violation = run.loop.violation();
        if (violation != null) {
            throw new AssertionError(violation + "\nRun it again with -Dsemel.seed=" + run.seed + "\n" + run.story());
        }
    }

    private static List<String> allThatLeasedCallsReach() {
        List<String> all = allFaults();
        all.addAll(Move.all());
        EnumSet.range(Reason.IN_PROGRESS, Reason.KEY_CANCELLED).forEach(reason -> all.add("answer " + reason));
        add(all, "answer ", "fresh result", "fresh rejection", "replayed result", "replayed rejection");
        add(all, "answer ", "failed in doubt", "failed harmlessly");
        add(all, "answer to a cancel: ", "CANCELLED", "RUNNING", "IN_DOUBT", "INTERRUPTED", "COMPLETED");
        add(all, "", "another credential inherits a downstream key", "conflict", "person refused", "resolver hangs");
        add(all, "", "an owner wakes while its successor works", "careless work acts after its lease");
        add(all, "", "a key that was freed from doubt is cancelled");
        return all;
    }

    private static List<String> allThatDurableWorkReaches() {
        List<String> all = allFaults();
        EnumSet.complementOf(EnumSet.of(Reason.IN_PROGRESS)).forEach(reason -> all.add("answer " + reason));
        add(all, "answer ", "result", "rejection");
        add(all, "answer to a submit: ", "accepted", "COMPLETED");
        add(all, "answer to a cancel: ", "accepted", "COMPLETED", "UNDONE", "CANCELLED");
        add(all, "ABSENT -> ", "RUNNING", "QUEUED", "CANCELLED");
        add(all, "RUNNING -> ", "QUEUED", "PARKED", "IN_DOUBT", "COMPLETED", "UNDONE");
        add(all, "QUEUED -> ", "RUNNING", "PARKED", "COMPLETED");
        add(all, "IN_DOUBT -> ", "RUNNING", "QUEUED", "PARKED");
        add(all, "PARKED -> ", "RUNNING", "QUEUED", "COMPLETED");
        add(all, "ends ", "completed", "rejected", "undone", "abandoned");
        add(all, "ends ", "rejected after several undos", "undone after several undos");
        add(all, "rests ", "PARKED", "IN_DOUBT");
        add(all, "an operator undoes work that is ", "RUNNING", "QUEUED", "PARKED", "IN_DOUBT");
        add(all, "a callback ", "comes before its step", "comes after its step");
        add(all, "a callback settles a step that is ", "RUNNING", "IN_DOUBT");
        add(all, "one write ends ", "a step and begins the next", "the last step and the work");
        add(all, "", "a node dies before a step's end is stored");
        add(all, "steps in the header ", "stay", "move to the payload");
        add(all, "an added step runs ", "after later ones", "ahead of a rerun");
        add(all, "", "a step is rerun", "an undo is rerun", "an undo is rejected", "a step is out of the body's reach");
        add(all, "", "a node takes up a dead node's work", "fault close", "fault pause", "conflict", "person refused");
        return all;
    }

    private static List<String> allFaults() {
        List<String> all = new ArrayList<>();
        Stream.of(Network.Fault.values()).forEach(fault -> all.add("fault " + fault));
        add(all, "fault ", "crash", "freeze", "partition", "clock jump");
        return all;
    }

    private static void add(List<String> all, String prefix, String... endings) {
        Stream.of(endings).forEach(ending -> all.add(prefix + ending));
    }
}
