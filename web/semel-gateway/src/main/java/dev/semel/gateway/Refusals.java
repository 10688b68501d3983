package dev.semel.gateway;

import dev.semel.http.internal.message.Problem;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Collectors;

/** Counts the gateway's refusals by their code. Thread-safe. */
final class Refusals {
    private final AtomicLongArray counts = new AtomicLongArray(Problem.values().length);

    @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
    void count(Problem problem) {
        counts.incrementAndGet(problem.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    Map<String, Long> byCode() {
        return Arrays.stream(Problem.values())
                .collect(Collectors.toUnmodifiableMap(Problem::code, problem -> counts.get(problem.ordinal())));
    }
}
