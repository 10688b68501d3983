package dev.semel.spring.internal.kafka;

import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;

/** The stalled partitions of all the application's idempotent listeners. It uses no Kafka class. Thread-safe. */
public final class ListenerStalls {
    private final Set<Supplier<List<String>>> consumers = ConcurrentHashMap.newKeySet();

    void add(Supplier<List<String>> consumer) {
        consumers.add(consumer);
    }

    void remove(Supplier<List<String>> consumer) {
        consumers.remove(consumer);
    }

    /** Returns a line for each partition, with its offset and the cause. */
    public List<String> list() {
        return consumers.stream()
                .flatMap(consumer -> consumer.get().stream())
                .sorted()
                .toList();
    }
}
