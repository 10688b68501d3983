package dev.semel.store;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.NO_ROOM;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletionStage;

/** The counters of a memory store. */
final class MemoryCounters implements CounterStore {
    private final Map<String, Long> byName = new HashMap<>();
    private final MemoryGate gate;
    private final int maxNames;

    MemoryCounters(MemoryGate gate, int maxNames) {
        this.gate = gate;
        this.maxNames = maxNames;
    }

    @Override
    public CompletionStage<Long> initialize(String name, long value) {
        return gate.run(() -> {
            requireRoomFor(name);
            return byName.computeIfAbsent(name, absent -> value);
        });
    }

    @Override
    public CompletionStage<Long> add(String name, long amount) {
        return gate.run(() -> {
            if (amount <= 0) {
                throw new StoreException(NOT_APPLIED, "A counter only grows, so it cannot add " + amount);
            }
            requireRoomFor(name);
            long value = byName.getOrDefault(name, 0L);
            if (value > Long.MAX_VALUE - amount) {
                throw new StoreException(NOT_APPLIED, "Adding " + amount + " would overflow the counter at " + value);
            }
            byName.put(name, value + amount);
            return value + amount;
        });
    }

    private void requireRoomFor(String name) {
        if (byName.size() >= maxNames && !byName.containsKey(name)) {
            throw new StoreException(
                    NO_ROOM, "The memory store already has " + maxNames + " counters. Use fewer, or raise maxNames.");
        }
    }
}
