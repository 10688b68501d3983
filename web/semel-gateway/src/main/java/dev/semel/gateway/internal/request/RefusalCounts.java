package dev.semel.gateway.internal.request;

import dev.semel.http.internal.message.Problem;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.Collectors;

/** Counts the gateway's refusals by their code. Thread-safe. */
public final class RefusalCounts {
    private final AtomicLongArray counts = new AtomicLongArray(Problem.values().length);

    @SuppressWarnings("EnumOrdinal") // The index never leaves this class.
    void count(Problem problem) {
        counts.incrementAndGet(problem.ordinal());
    }

    @SuppressWarnings("EnumOrdinal")
    public Map<String, Long> byCode() {
        return Arrays.stream(Problem.values())
                .collect(Collectors.toUnmodifiableMap(Problem::code, problem -> counts.get(problem.ordinal())));
    }
}
