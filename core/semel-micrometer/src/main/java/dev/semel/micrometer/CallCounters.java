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
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code semel.calls}, by operation and outcome. */
final class CallCounters {
    /** An application can build operation names from data, so their number has a limit. The rest share one tag. */
    private static final int MAX_OPERATIONS = 200;

    private static final String OTHERS = "(other)";

    private static final List<String> OUTCOMES = Stream.concat(
                    Stream.of("completed", "rejected", "failed", "in-doubt", "replayed"),
                    Arrays.stream(Reason.values()).map(CallCounters::nameOf))
            .toList();

    private final MeterRegistry registry;
    private final Map<String, Map<String, Counter>> byOperation = new ConcurrentHashMap<>();

    CallCounters(MeterRegistry registry) {
        this.registry = registry;
    }

    void count(String operation, Outcome<?> outcome) {
        Objects.requireNonNull(of(operation).get(nameOf(outcome))).increment();
    }

    Map<String, Counter> of(String operation) {
        Map<String, Counter> known = byOperation.get(operation);
        return known != null ? known : register(operation);
    }

    private synchronized Map<String, Counter> register(String operation) {
        boolean fits = byOperation.size() < MAX_OPERATIONS || byOperation.containsKey(operation);
        return byOperation.computeIfAbsent(
                fits ? operation : OTHERS,
                name -> OUTCOMES.stream()
                        .collect(Collectors.toUnmodifiableMap(outcome -> outcome, outcome -> counter(name, outcome))));
    }

    private Counter counter(String operation, String outcome) {
        return Counter.builder("semel.calls")
                .description("Calls that have ended")
                .tags("operation", operation, "outcome", outcome)
                .register(registry);
    }

    private static String nameOf(Outcome<?> outcome) {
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
