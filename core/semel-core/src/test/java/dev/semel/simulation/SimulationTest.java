package dev.semel.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.RefusedException.Reason;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/**
 * Drives the real leased engine through seeded runs, and holds it to {@link RecordModel}, {@link AnswerModel} and the
 * {@link Bank}. {@code -Dsemel.seeds=N} runs more seeds, and {@code -Dsemel.seed=N} prints the trace of one.
 */
class SimulationTest {
    private static final long USUAL_SEEDS = 2_000;

    @Test
    @Timeout(value = 1, unit = TimeUnit.DAYS) // Each run is bounded, but their number is the user's choice.
    void everyRunKeepsToTheModelAndBetweenThemTheyReachAllOfIt() throws InterruptedException {
        Long only = Long.getLong("semel.seed");
        long count = only == null ? Long.getLong("semel.seeds", USUAL_SEEDS) : 1;
        Map<String, Integer> runsThatReached = new TreeMap<>();

        for (long i = 0; i < count; i++) {
            Simulation run = Simulation.of(only == null ? i : only);
            failIfBroken(run);
            run.loop.reached.forEach(what -> runsThatReached.merge(what, 1, Integer::sum));
            if (only != null) {
                System.out.println(run.story());
            }
        }

        runsThatReached.forEach((what, runs) -> System.out.println(runs + "\t" + what));
        if (count >= USUAL_SEEDS) {
            assertThat(runsThatReached.keySet()).containsExactlyInAnyOrderElementsOf(allThatCanHappen());
        }
    }

    @Test
    void aSeedAlwaysTellsTheSameStoryWhateverRanBeforeIt() throws InterruptedException {
        List<String> forwards = new ArrayList<>();
        List<String> backwards = new ArrayList<>();

        for (int seed = 0; seed < 100; seed++) {
            forwards.add(Simulation.of(seed).story());
            backwards.add(0, Simulation.of(99 - seed).story());
        }

        assertThat(forwards).doesNotHaveDuplicates().isEqualTo(backwards);
    }

    private static void failIfBroken(Simulation run) {
        String violation = run.loop.violation();
        if (violation != null) {
            throw new AssertionError(violation + "\nRun it again with -Dsemel.seed=" + run.seed + "\n" + run.story());
        }
    }

    private static List<String> allThatCanHappen() {
        List<String> all = new ArrayList<>(Move.all());
        EnumSet.range(Reason.IN_PROGRESS, Reason.OVERLOADED).forEach(reason -> all.add("answer " + reason));
        Stream.of("fresh result", "fresh rejection", "replayed result", "replayed rejection")
                .forEach(answer -> all.add("answer " + answer));
        Stream.of(Network.Fault.values()).forEach(fault -> all.add("fault " + fault));
        Stream.of("crash", "freeze", "partition", "clock jump").forEach(fault -> all.add("fault " + fault));
        all.addAll(List.of("answer failed in doubt", "answer failed harmlessly"));
        all.addAll(List.of(
                "another credential inherits a downstream key", "conflict", "person refused", "resolver hangs"));
        all.addAll(List.of("an owner wakes while its successor works", "careless work acts after its lease"));
        return all;
    }
}
