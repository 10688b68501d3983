package dev.semel.testkit;

import dev.semel.store.CounterStore;
import dev.semel.store.Edit;
import dev.semel.store.HistoryEntry;
import dev.semel.store.HistoryStore;
import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Transactions;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.EnumMap;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A store that wraps a real one and fails when it is told to, so that you can test your application against failures.
 * Transactions are not affected: make those fail with a {@link Relay}. Thread-safe.
 */
public final class FaultyStore implements Store {

    /** The kinds of request that can be made to fail. */
    public enum Request {
        /** The claim of a key. */
        CLAIM,
        /** A write that leaves a record unfinished: a renewal, a takeover, a step, a doubt. */
        UPDATE,
        /** A write that leaves a record completed, other than a claim. */
        COMPLETE,
        /** The deletion that frees a key. */
        REMOVE,
        /** The read of one record. */
        READ,
        /** Anything about a named lease. */
        LEASE,
        /** Listings, purges, copies, history and counters. */
        OTHER
    }

    /** What happens to a request. */
    public enum Fault {
        /** It fails, and is known not to have been applied. */
        REFUSE,
        /** It fails because the store is full. */
        NO_ROOM,
        /** It is not applied, and the sender cannot tell. */
        LOSE_REQUEST,
        /** It is applied, and the sender cannot tell. */
        LOSE_REPLY,
        /** It is applied twice, as after a reconnect, and the sender hears the second answer. */
        RESEND,
        /** It is stuck until {@link #restore()}, and then arrives and is answered. */
        STALL,
        /** It fails at once with an unknown outcome, and is still applied at {@link #restore()}. */
        ARRIVE_LATE
    }

    private final Store store;
    private final Map<Request, Queue<Fault>> next = new EnumMap<>(Request.class);
    private final Map<Request, Fault> always = new EnumMap<>(Request.class);
    private final Map<Request, Integer> counts = new EnumMap<>(Request.class);
    private CompletableFuture<@Nullable Void> restored = new CompletableFuture<>();
    private int underWay;

    private FaultyStore(Store store) {
        this.store = store;
    }

    /** Wraps {@code store}, with no faults yet. Closing the wrapper closes {@code store}. */
    public static FaultyStore around(Store store) {
        return new FaultyStore(store);
    }

    /** Applies the fault to the next request of this kind. Several faults are applied in the order given. */
    public synchronized void failNext(Request request, Fault fault) {
        next.computeIfAbsent(request, any -> new ArrayDeque<>()).add(fault);
    }

    /** Applies the fault to every request of this kind until {@link #restore()}. */
    public synchronized void failAll(Request request, Fault fault) {
        always.put(request, fault);
    }

    /** Refuses everything until {@link #restore()}. To the other nodes, this node looks dead. */
    public synchronized void disconnect() {
        EnumSet.allOf(Request.class).forEach(request -> failAll(request, Fault.REFUSE));
    }

    /** Removes all faults, and lets stalled and late requests arrive. */
    public void restore() {
        CompletableFuture<@Nullable Void> untilRestored;
        synchronized (this) {
            next.clear();
            always.clear();
            untilRestored = restored;
            restored = new CompletableFuture<>();
        }
        untilRestored.complete(null);
    }

    /** Returns how many requests of this kind were made, with or without a fault. */
    public synchronized int count(Request request) {
        return counts.getOrDefault(request, 0);
    }

    /** Returns whether every request without a fault has been answered, so that none can arrive after a disconnect. */
    public synchronized boolean isIdle() {
        return underWay == 0;
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        return send(Request.CLAIM, () -> store.claim(write));
    }

    @Override
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        return send(kindOf(write), () -> store.replace(stamp, write));
    }

    @Override
    public CompletionStage<Boolean> remove(RecordId id, long stamp) {
        return send(Request.REMOVE, () -> store.remove(id, stamp));
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> read(RecordId id) {
        return send(Request.READ, () -> store.read(id));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listUnfinished(long from, @Nullable String cursor, int limit) {
        return send(Request.OTHER, () -> store.listUnfinished(from, cursor, limit));
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listCompleted(@Nullable String cursor, int limit) {
        return send(Request.OTHER, () -> store.listCompleted(cursor, limit));
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        return send(Request.OTHER, () -> store.purge(limit));
    }

    @Override
    public CompletionStage<Boolean> edit(Edit edit) {
        Write write = edit.write();
        return send(write == null ? Request.REMOVE : kindOf(write), () -> store.edit(edit));
    }

    @Override
    public CompletionStage<Void> putIfAbsent(List<StoredRecord> records) {
        return send(Request.OTHER, () -> store.putIfAbsent(records));
    }

    @Override
    public HistoryStore history() {
        return new HistoryStore() {
            @Override
            public boolean isAvailable() {
                return store.history().isAvailable();
            }

            @Override
            public CompletionStage<Void> add(HistoryEntry entry) {
                return send(Request.OTHER, () -> store.history().add(entry));
            }

            @Override
            public CompletionStage<Page<HistoryEntry>> list(
                    @Nullable RecordId recordId, @Nullable String cursor, int limit) {
                return send(Request.OTHER, () -> store.history().list(recordId, cursor, limit));
            }

            @Override
            public CompletionStage<Integer> purge(int limit) {
                return send(Request.OTHER, () -> store.history().purge(limit));
            }
        };
    }

    @Override
    public LeaseStore leases() {
        return new LeaseStore() {
            @Override
            public CompletionStage<Optional<Grant>> acquire(String name, long holder, Duration term) {
                return send(Request.LEASE, () -> store.leases().acquire(name, holder, term));
            }

            @Override
            public CompletionStage<Boolean> renew(String name, long holder, long token, Duration term, long mark) {
                return send(Request.LEASE, () -> store.leases().renew(name, holder, token, term, mark));
            }

            @Override
            public CompletionStage<Void> release(String name, long holder) {
                return send(Request.LEASE, () -> store.leases().release(name, holder));
            }

            @Override
            public CompletionStage<Page<Lease>> list(@Nullable String cursor, int limit) {
                return send(Request.LEASE, () -> store.leases().list(cursor, limit));
            }

            @Override
            public CompletionStage<Void> raise(String name, long token, long mark) {
                return send(Request.LEASE, () -> store.leases().raise(name, token, mark));
            }
        };
    }

    @Override
    public CounterStore counters() {
        return new CounterStore() {
            @Override
            public CompletionStage<Long> initialize(String name, long value) {
                return send(Request.OTHER, () -> store.counters().initialize(name, value));
            }

            @Override
            public CompletionStage<Long> add(String name, long amount) {
                return send(Request.OTHER, () -> store.counters().add(name, amount));
            }

            @Override
            public CompletionStage<Page<Counter>> list(@Nullable String cursor, int limit) {
                return send(Request.OTHER, () -> store.counters().list(cursor, limit));
            }
        };
    }

    @Override
    public Optional<Transactions> transactions() {
        return store.transactions();
    }

    @Override
    public void close() {
        store.close();
    }

    private static Request kindOf(Write write) {
        return write.completed() ? Request.COMPLETE : Request.UPDATE;
    }

    private <V> CompletionStage<V> send(Request request, Supplier<CompletionStage<V>> real) {
        Fault fault;
        CompletableFuture<@Nullable Void> untilRestored;
        synchronized (this) {
            counts.merge(request, 1, Integer::sum);
            Queue<Fault> queued = next.get(request);
            fault = queued == null || queued.isEmpty() ? always.get(request) : queued.remove();
            untilRestored = restored;
            underWay += fault == null ? 1 : 0;
        }
        if (fault == null) {
            return real.get().whenComplete((answer, failure) -> answered());
        }
        return switch (fault) {
            case REFUSE -> failed(StoreException.Kind.NOT_APPLIED, fault);
            case NO_ROOM -> failed(StoreException.Kind.NO_ROOM, fault);
            case LOSE_REQUEST -> failed(StoreException.Kind.UNKNOWN, fault);
            case LOSE_REPLY -> real.get().thenCompose(lost -> failed(StoreException.Kind.UNKNOWN, Fault.LOSE_REPLY));
            case RESEND -> real.get().thenCompose(lost -> real.get());
            case STALL -> untilRestored.thenCompose(open -> real.get());
            case ARRIVE_LATE -> {
                untilRestored.thenCompose(open -> real.get());
                yield failed(StoreException.Kind.UNKNOWN, fault);
            }
        };
    }

    private synchronized void answered() {
        underWay--;
    }

    private static <V> CompletionStage<V> failed(StoreException.Kind kind, Fault fault) {
        return CompletableFuture.failedStage(new StoreException(kind, "An injected fault: " + fault));
    }
}
