package dev.semel.internal.memory;

import static dev.semel.store.StoreException.Kind.NOT_APPLIED;
import static dev.semel.store.StoreException.Kind.NO_ROOM;

import dev.semel.store.CounterStore;
import dev.semel.store.Page;
import dev.semel.store.StoreException;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** The counters of a memory store. */
public final class MemoryCounters implements CounterStore {
    private final NavigableMap<String, Long> byName = new TreeMap<>();
    private final MemoryLock lock;
    private final int maxNames;

    public MemoryCounters(MemoryLock lock, int maxNames) {
        this.lock = lock;
        this.maxNames = maxNames;
    }

    @Override
    public CompletionStage<Long> initialize(String name, long value) {
        return lock.run(() -> {
            requireRoomFor(name);
            return byName.computeIfAbsent(name, absent -> value);
        });
    }

    @Override
    public CompletionStage<Long> add(String name, long amount) {
        return lock.run(() -> {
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

    @Override
    public CompletionStage<Page<Counter>> list(@Nullable String cursor, int limit) {
        return lock.run(() -> MemoryPages.byName(byName, cursor, limit, Counter::new));
    }

    private void requireRoomFor(String name) {
        if (byName.size() >= maxNames && !byName.containsKey(name)) {
            throw new StoreException(
                    NO_ROOM, "The memory store already has " + maxNames + " counters. Use fewer, or raise maxNames.");
        }
    }
}
