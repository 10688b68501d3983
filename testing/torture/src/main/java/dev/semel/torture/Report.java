package dev.semel.torture;

import dev.semel.torture.fault.Fault;
import dev.semel.torture.harness.Plan;
import dev.semel.torture.ledger.Finding;
import dev.semel.torture.node.OrderKind;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The figures of one run, or the sum of several. */
final class Report {
    private static final int MIN_OPERATIONS = 100;

    /** In the order in which they are printed. */
    enum Figure {
        OPERATIONS("operations"),
        FAULTS("faults"),
        DOUBLED("doubled"),
        LOST("lost"),
        STUCK("stuck"),
        IDS("ids"),
        DOUBLED_BY_RETRIES("doubledByRetries"),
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
    final Map<OrderKind, Long> operations = new EnumMap<>(OrderKind.class);
    final Map<String, Long> retriedAnswers = new TreeMap<>();

    final Map<String, Long> outcomes = new TreeMap<>();

    /** Why the run proves nothing, whatever its counters say. */
    final List<String> problems = new ArrayList<>();

    /** False if the ledger could not be read, so that nothing is known to be doubled, lost or stuck, or not to be. */
    boolean judged = true;

    private final Map<Figure, Long> figures = new EnumMap<>(Figure.class);

    long get(Figure figure) {
        return figures.getOrDefault(figure, 0L);
    }

    void add(Figure figure, long amount) {
        figures.merge(figure, amount, Long::sum);
    }

    void add(Finding finding) {
        add(Figure.valueOf(finding.violation().name()), finding.count());
        if (finding.violation() == Finding.Violation.DOUBLED
                && finding.order().clients == 1
                && finding.order().effects.size() > 1) {
            add(Figure.DOUBLED_BY_RETRIES, 1);
        }
    }

    void addOperation(OrderKind kind) {
        operations.merge(kind, 1L, Long::sum);
        add(Figure.OPERATIONS, 1);
    }

    void forgetOperations() {
        operations.clear();
        figures.remove(Figure.OPERATIONS);
    }

    /** Null for a figure that is not known. */
    @Nullable
    Long shown(Figure figure) {
        boolean verdict = figure == Figure.DOUBLED || figure == Figure.LOST || figure == Figure.STUCK;
        return verdict && !judged ? null : get(figure);
    }

    void addFaults(Map<Fault, Long> counts) {
        counts.forEach((fault, count) -> {
            faults.merge(fault, count, Long::sum);
            add(Figure.FAULTS, count);
        });
    }

    void addRun(Plan plan, Report run) {
        judged &= run.judged;
        run.figures.forEach(this::add);
        run.operations.forEach((kind, count) -> operations.merge(kind, count, Long::sum));
        run.retriedAnswers.forEach((answer, count) -> retriedAnswers.merge(answer, count, Long::sum));
        run.outcomes.forEach((outcome, count) -> outcomes.merge(outcome, count, Long::sum));
        run.faults.forEach((fault, count) -> faults.merge(fault, count, Long::sum));
        run.problems.forEach(problem -> problems.add(plan + ": " + problem));
    }

    /** A run that did almost nothing, or met no fault, must not pass. */
    void requireEnoughActivity() {
        if (get(Figure.OPERATIONS) < MIN_OPERATIONS) {
            problems.add("Fewer than " + MIN_OPERATIONS + " operations were finished");
        }
        if (get(Figure.FAULTS) == 0) {
            problems.add("No fault struck");
        }
    }

    boolean passed() {
        return judged && get(Figure.DOUBLED) + get(Figure.LOST) + get(Figure.STUCK) == 0 && problems.isEmpty();
    }

    /** Adds the figures to the members that say what was run. */
    String json(JsonObject members) {
        for (Figure figure : Figure.values()) {
            members.put(figure.label, shown(figure));
        }
        JsonObject operationsByKind = new JsonObject();
        operations.forEach((kind, count) -> operationsByKind.put(kind.label(), count));
        JsonObject faultsByKind = new JsonObject();
        faults.forEach((fault, count) -> faultsByKind.put(fault.toString(), count));
        return members.put("operationsByKind", operationsByKind)
                .put("faultsByKind", faultsByKind)
                .put("outcomes", outcomes)
                .put("problems", problems)
                .encode();
    }
}
