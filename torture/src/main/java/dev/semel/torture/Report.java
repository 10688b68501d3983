package dev.semel.torture;

import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** The figures of one run, or the sum of several. */
final class Report {
    private static final int FEWEST_OPERATIONS = 100;

    /** In the order in which they are printed. */
    enum Figure {
        OPERATIONS("operations"),
        FAULTS("faults"),
        DOUBLED("doubled"),
        LOST("lost"),
        STUCK("stuck"),
        IDS("ids"),
        REQUESTS("requests"),
        REJECTED("rejected"),
        IN_DOUBT("inDoubt"),
        CONFLICTS("conflicts"),
        EXPIRED("expiredAtBank");

        final String label;

        Figure(String label) {
            this.label = label;
        }
    }

    final Map<Fault, Long> faults = new EnumMap<>(Fault.class);
    final Map<String, Long> setbacks = new TreeMap<>();

    /** Why the run proves nothing, whatever its counters say. */
    final List<String> problems = new ArrayList<>();

    private final Map<Figure, Long> figures = new EnumMap<>(Figure.class);

    long get(Figure figure) {
        return figures.getOrDefault(figure, 0L);
    }

    void add(Figure figure, long amount) {
        figures.merge(figure, amount, Long::sum);
    }

    void add(Finding finding) {
        add(Figure.valueOf(finding.breach().name()), finding.count());
    }

    void addFaults(Map<Fault, Long> counts) {
        counts.forEach((fault, count) -> {
            faults.merge(fault, count, Long::sum);
            add(Figure.FAULTS, count);
        });
    }

    void addRun(Plan plan, Report run) {
        run.figures.forEach(this::add);
        run.faults.forEach((fault, count) -> faults.merge(fault, count, Long::sum));
        run.problems.forEach(problem -> problems.add(plan + ": " + problem));
    }

    /** A run that did almost nothing, or met no fault, must not pass. */
    void requireSubstance() {
        if (get(Figure.OPERATIONS) < FEWEST_OPERATIONS) {
            problems.add("Fewer than " + FEWEST_OPERATIONS + " operations were finished");
        }
        if (get(Figure.FAULTS) == 0) {
            problems.add("No fault struck");
        }
    }

    boolean passed() {
        return get(Figure.DOUBLED) + get(Figure.LOST) + get(Figure.STUCK) == 0 && problems.isEmpty();
    }

    /** Adds the figures to the members that say what was run. */
    String json(JsonObject members) {
        for (Figure figure : Figure.values()) {
            members.put(figure.label, get(figure));
        }
        Map<String, Object> byKind = new LinkedHashMap<>();
        faults.forEach((fault, count) -> byKind.put(fault.toString(), count));
        return members.put("faultsByKind", byKind).put("problems", problems).encode();
    }
}
