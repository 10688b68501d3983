package dev.semel.store;

import dev.semel.internal.memory.MemoryCounters;
import dev.semel.internal.memory.MemoryHistory;
import dev.semel.internal.memory.MemoryLeases;
import dev.semel.internal.memory.MemoryLock;
import dev.semel.internal.memory.MemoryRecords;
import java.time.InstantSource;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A store on the heap, for tests and for one process that may forget everything when it ends.
 *
 * <p>It is bounded, and never evicts a live record. When expired records cannot make room, a write fails with {@link
 * StoreException.Kind#NO_ROOM}. A claim reserves room for any header and a payload of 1 KiB, so a record that was
 * claimed can always be renewed, put in doubt, or completed with a small result.
 */
public final class MemoryStore implements Store {
    private final MemoryLock lock = new MemoryLock();
    private final MemoryRecords records;
    private final MemoryHistory history;
    private final LeaseStore leases;
    private final CounterStore counters;

    private MemoryStore(Builder builder) {
        records = new MemoryRecords(builder.clock, builder.maxRecords, builder.maxBytes);
        history = new MemoryHistory(lock, builder.clock, builder.maxHistoryBytes);
        leases = new MemoryLeases(lock, builder.clock, builder.maxNames);
        counters = new MemoryCounters(lock, builder.maxNames);
    }

    /** Returns an empty store with the default limits. */
    public static MemoryStore create() {
        return builder().build();
    }

    /** Returns a builder for a store with other limits or another clock. */
    public static Builder builder() {
        return new Builder();
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        return lock.run(() -> records.claim(write));
    }

    @Override
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        return lock.run(() -> records.replace(stamp, write));
    }

    @Override
    public CompletionStage<Boolean> remove(RecordId id, long stamp) {
        return lock.run(() -> records.remove(id, stamp));
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> read(RecordId id) {
        return lock.run(() -> records.read(id));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listUnfinished(long from, @Nullable String cursor, int limit) {
        return lock.run(() -> records.listUnfinished(from, cursor, limit));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listCompleted(@Nullable String cursor, int limit) {
        return lock.run(() -> records.listCompleted(cursor, limit));
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        return lock.run(() -> records.purge(limit));
    }

    @Override
    public CompletionStage<Boolean> edit(Edit edit) {
        return lock.run(() -> records.edit(edit, history));
    }

    @Override
    public CompletionStage<Void> putIfAbsent(List<StoredRecord> copies) {
        return lock.run(() -> {
            copies.forEach(records::putIfAbsent);
            return null;
        });
    }

    @Override
    public HistoryStore history() {
        return history;
    }

    @Override
    public LeaseStore leases() {
        return leases;
    }

    @Override
    public CounterStore counters() {
        return counters;
    }

    @Override
    public void close() {
        lock.close();
    }

    /** The settings of a {@link MemoryStore}. Each limit must be positive. */
    public static final class Builder {
        private int maxRecords = 1_000_000;
        private long maxBytes = Runtime.getRuntime().maxMemory() / 4;
        private long maxHistoryBytes = Runtime.getRuntime().maxMemory() / 16;
        private int maxNames = 100_000;
        private InstantSource clock = InstantSource.system();

        private Builder() {}

        /** Sets the maximum number of records. The default is a million. */
        public Builder maxRecords(int maxRecords) {
            requirePositive("maxRecords", maxRecords);
            this.maxRecords = maxRecords;
            return this;
        }

        /**
         * Sets how much heap the records may take, by an estimate that includes their indexes. The default is a
         * quarter of the JVM's maximum.
         */
        public Builder maxBytes(long maxBytes) {
            requirePositive("maxBytes", maxBytes);
            this.maxBytes = maxBytes;
            return this;
        }

        /** Sets how much heap the history may take. The default is a sixteenth of the JVM's maximum. */
        public Builder maxHistoryBytes(long maxHistoryBytes) {
            requirePositive("maxHistoryBytes", maxHistoryBytes);
            this.maxHistoryBytes = maxHistoryBytes;
            return this;
        }

        /** Sets the maximum number of leases, and of counters. Neither is ever deleted. The default is 100,000. */
        public Builder maxNames(int maxNames) {
            requirePositive("maxNames", maxNames);
            this.maxNames = maxNames;
            return this;
        }

        /** Sets the clock for leases and expiry, so that a test can move it. The default is the system's. */
        public Builder clock(InstantSource clock) {
            this.clock = Objects.requireNonNull(clock, "clock");
            return this;
        }

        /** Returns an empty store with these settings. */
        public MemoryStore build() {
            return new MemoryStore(this);
        }

        private static void requirePositive(String setting, long value) {
            if (value <= 0) {
                throw new IllegalArgumentException(setting + " must be positive, not " + value);
            }
        }
    }
}
