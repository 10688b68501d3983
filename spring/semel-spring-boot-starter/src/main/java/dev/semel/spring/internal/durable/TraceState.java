package dev.semel.spring.internal.durable;

import dev.semel.ThreadState;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.slf4j.MDC;

/** Carries the trace IDs of the MDC, so that every attempt logs them. Other entries may be secret, and stay behind. */
final class TraceState implements ThreadState {
    private static final String PREFIX = "mdc.";

    /** The names of Micrometer Tracing, and of OpenTelemetry's agent. */
    private static final List<String> NAMES = List.of("traceId", "spanId", "trace_id", "span_id");

    @Override
    public Map<String, String> save() {
        Map<String, String> saved = new HashMap<>();
        for (String name : NAMES) {
            String id = MDC.get(name);
            if (id != null) {
                saved.put(PREFIX + name, id);
            }
        }
        return saved;
    }

    @Override
    public <V extends @Nullable Object> V callWith(Map<String, String> saved, Callable<V> work) throws Exception {
        Map<String, String> outer = save();
        set(saved);
        try {
            return work.call();
        } finally {
            set(outer);
        }
    }

    private static void set(Map<String, String> state) {
        for (String name : NAMES) {
            String id = state.get(PREFIX + name);
            if (id == null) {
                MDC.remove(name);
            } else {
                MDC.put(name, id);
            }
        }
    }
}
