package dev.semel.testing.http;

import dev.semel.store.CounterStore;
import dev.semel.store.Edit;
import dev.semel.store.HistoryStore;
import dev.semel.store.LeaseStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** A store that a test can take down, slow down or fill up. */
final class GatedStore implements Store {
    final AtomicInteger claims = new AtomicInteger();
    final AtomicInteger replacements = new AtomicInteger();
    volatile boolean down;
    volatile int maxPayloadBytes = Integer.MAX_VALUE;
    volatile CompletableFuture<Boolean> mayReplace = CompletableFuture.completedFuture(true);

    private final Store store;

    GatedStore(Store store) {
        this.store = store;
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        return down ? outage() : store.claim(write).whenComplete((found, failure) -> claims.incrementAndGet());
    }

    @Override
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        replacements.incrementAndGet();
        if (write.payloadLength() > maxPayloadBytes) {
            return CompletableFuture.failedStage(new StoreException(StoreException.Kind.NO_ROOM, "The store is full"));
        }
        return down ? outage() : mayReplace.thenCompose(go -> store.replace(stamp, write));
    }

    @Override
    public CompletionStage<Boolean> remove(RecordId id, long stamp) {
        return down ? outage() : store.remove(id, stamp);
    }

    @Override
    public CompletionStage<Optional<StoredRecord>> read(RecordId id) {
        return down ? outage() : store.read(id);
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listUnfinished(long from, @Nullable String cursor, int limit) {
        return store.listUnfinished(from, cursor, limit);
    }

    @Override
    public CompletionStage<Page<StoredRecord>> listCompleted(@Nullable String cursor, int limit) {
        return store.listCompleted(cursor, limit);
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        return store.purge(limit);
    }

    @Override
    public CompletionStage<Boolean> edit(Edit edit) {
        return down ? outage() : store.edit(edit);
    }

    @Override
    public CompletionStage<Void> putIfAbsent(List<StoredRecord> records) {
        return store.putIfAbsent(records);
    }

    @Override
    public HistoryStore history() {
        return store.history();
    }

    @Override
    public LeaseStore leases() {
        return store.leases();
    }

    @Override
    public CounterStore counters() {
        return store.counters();
    }

    @Override
    public void close() {
        store.close();
    }

    private static <T> CompletionStage<T> outage() {
        return CompletableFuture.failedStage(new StoreException(StoreException.Kind.NOT_APPLIED, "The store is down"));
    }
}
