package dev.semel.micrometer;

import dev.semel.Outcome;
import dev.semel.RefusedException.Reason;
import dev.semel.internal.Text;
import io.micrometer.core.instrument.Counter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The counters of one name, by operation and outcome. */
final class OutcomeCounters {
    /** An application can build operation names from data, so their number has a limit. The rest share one tag. */
    private static final int MAX_OPERATIONS = 200;

    private static final String OTHERS = "(other)";

    private static final List<String> CALL_OUTCOMES = Stream.concat(
                    Stream.of("completed", "rejected", "failed", "in-doubt", "replayed"),
                    Arrays.stream(Reason.values()).map(OutcomeCounters::nameOf))
            .toList();

    private static final List<String> ATTEMPT_OUTCOMES =
            List.of("completed", "rejected", "undone", "failed", "work-continues");

    private final MeterRegistry registry;
    private final String name;
    private final String description;
    private final List<String> outcomes;
    private final Function<Outcome<?>, String> naming;
    private final Map<String, Map<String, Counter>> byOperation = new ConcurrentHashMap<>();

    private OutcomeCounters(
            MeterRegistry registry,
            String name,
            String description,
            List<String> outcomes,
            Function<Outcome<?>, String> naming) {
        this.registry = registry;
        this.name = name;
        this.description = description;
        this.outcomes = outcomes;
        this.naming = naming;
    }

    static OutcomeCounters ofCalls(MeterRegistry registry) {
        return new OutcomeCounters(
                registry, "semel.calls", "Calls that have ended", CALL_OUTCOMES, OutcomeCounters::nameOfCall);
    }

    static OutcomeCounters ofBackgroundAttempts(MeterRegistry registry) {
        return new OutcomeCounters(
                registry,
                "semel.work.attempts",
                "Attempts at durable work that have ended in the background",
                ATTEMPT_OUTCOMES,
                OutcomeCounters::nameOfAttempt);
    }

    void count(String operation, Outcome<?> outcome) {
        Objects.requireNonNull(of(operation).get(naming.apply(outcome))).increment();
    }

    Map<String, Counter> of(String operation) {
        Map<String, Counter> known = byOperation.get(operation);
        return known != null ? known : register(operation);
    }

    private synchronized Map<String, Counter> register(String operation) {
        boolean fits = byOperation.size() < MAX_OPERATIONS || byOperation.containsKey(operation);
        return byOperation.computeIfAbsent(
                fits ? operation : OTHERS,
                tag -> outcomes.stream()
                        .collect(Collectors.toUnmodifiableMap(outcome -> outcome, outcome -> counter(tag, outcome))));
    }

    private Counter counter(String operation, String outcome) {
        return Counter.builder(name)
                .description(description)
                .tags("operation", operation, "outcome", outcome)
                .register(registry);
    }

    /** An attempt has failed only if it threw. One that hands its work to another node has not. */
    private static String nameOfAttempt(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Refused<?> refused) {
            return switch (refused.reason()) {
                case UNDONE -> "undone";
                case WORK_CONTINUES -> refused.exception().getCause() == null ? "work-continues" : "failed";
                // The undos have run, and the stored rejection cannot be decoded.
                case RESULT_UNAVAILABLE -> "rejected";
                default -> "failed";
            };
        }
        if (outcome instanceof Outcome.Failed<?>) {
            return "failed";
        }
        return outcome instanceof Outcome.Rejected<?> ? "rejected" : "completed";
    }

    private static String nameOfCall(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Completed<?> completed) {
            return completed.replayed() ? "replayed" : "completed";
        }
        if (outcome instanceof Outcome.Rejected<?> rejected) {
            return rejected.replayed() ? "replayed" : "rejected";
        }
        if (outcome instanceof Outcome.Failed<?> failed) {
            return failed.inDoubt() ? "in-doubt" : "failed";
        }
        return nameOf(((Outcome.Refused<?>) outcome).reason());
    }

    /** A retry that finds a record in doubt is "held". "in-doubt" is the call that caused the doubt. */
    private static String nameOf(Reason reason) {
        return reason == Reason.IN_DOUBT ? "held" : Text.kebabCase(reason);
    }
}
