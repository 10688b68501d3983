package dev.semel.internal.runtime;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.store.Page;
import dev.semel.store.StoredRecord;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** Pages through a store's records, without their payloads, and purges the expired ones. Its methods block. */
public record RecordScanner(Engine engine) {
    public static final int MAX_PAGE_SIZE = 1_000;
    private static final int PURGE_BATCH = 500;

    /**
     * One page of records.
     *
     * @param next the cursor of the next page, or null after the last
     * @param allReadable false if records that this version cannot decode were left out
     */
    public record Batch(
            List<DecodedRecord> records, @Nullable String next, boolean allReadable) {
        /** Returns whether a later page may have records whose deadline has passed. Unfinished ones come by deadline. */
        public boolean mayHaveMoreOverdue() {
            return next != null && records.stream().noneMatch(DecodedRecord::isBeforeDeadline);
        }
    }

    /** Reads a page. It leaves out, with a warning, what it cannot decode: one such record must not hide the others. */
    public Batch read(boolean completed, @Nullable String cursor, int limit) {
        return completed
                ? decode(() -> engine.store().direct().listCompleted(cursor, limit))
                : readUnfinished(Duration.ZERO, cursor, limit);
    }

    /** Reads a page of the unfinished records whose deadline is at least this far ahead. Zero includes the overdue. */
    public Batch readUnfinished(Duration ahead, @Nullable String cursor, int limit) {
        long from = cursor == null && !ahead.isZero()
                ? storeTime().map(now -> now + ahead.toMillis()).orElse(-1L)
                : 0;
        return from < 0
                ? new Batch(List.of(), null, true)
                : decode(() -> engine.store().direct().listUnfinished(from, cursor, limit));
    }

    /** Returns the time on the store's clock, which each record comes with, or empty if no record is unfinished. */
    private Optional<Long> storeTime() {
        StoreClient store = engine.store();
        Page<StoredRecord> page = store.await(Stages.start(() -> store.direct().listUnfinished(null, 1)));
        while (page.items().isEmpty() && page.next() != null) {
            String next = page.next();
            page = store.await(Stages.start(() -> store.direct().listUnfinished(next, 1)));
        }
        return page.items().stream().map(StoredRecord::readAt).findFirst();
    }

    private Batch decode(Callable<CompletionStage<Page<StoredRecord>>> listing) {
        StoreClient store = engine.store();
        Page<StoredRecord> page = store.await(Stages.start(listing));
        List<DecodedRecord> records = new ArrayList<>();
        String unreadable = null;
        for (StoredRecord stored : page.items()) {
            try {
                records.add(store.decode(stored));
            } catch (FormatException e) {
                unreadable = e.getMessage();
            }
        }
        if (unreadable != null) {
            engine.events().leftOutOfListing(page.items().size() - records.size(), unreadable);
        }
        return new Batch(records, page.next(), unreadable == null);
    }

    /** Deletes expired records in small batches, so that calls pass between them, and returns how many it deleted. */
    public long purge() {
        StoreClient store = engine.store();
        long total = 0;
        int deleted;
        do {
            deleted = store.await(Stages.start(() -> store.direct().purge(PURGE_BATCH)));
            total += deleted;
        } while (deleted == PURGE_BATCH && !engine.inFlight().isClosing());
        return total;
    }
}
