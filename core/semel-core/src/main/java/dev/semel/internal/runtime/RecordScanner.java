package dev.semel.internal.runtime;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.store.Page;
import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;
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
        StoreClient store = engine.store();
        Page<StoredRecord> page = store.await(Stages.start(() -> completed
                ? store.direct().listCompleted(cursor, limit)
                : store.direct().listUnfinished(cursor, limit)));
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
            Events.LOG.warn("Left {} records out of a listing. {}", page.items().size() - records.size(), unreadable);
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
