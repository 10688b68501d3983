package dev.semel.internal.runtime;

import dev.semel.Blocking;
import dev.semel.RecordInfo;
import dev.semel.State;
import dev.semel.internal.Checks;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.store.Page;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Pages through records, decoding them. Their payloads are not read. */
public final class RecordScanner {
    private static final int LONGEST_PAGE = 1_000;

    private final Store store;

    public RecordScanner(StoreClient node) {
        this.store = node.store();
    }

    public Page<RecordInfo> page(State state, Predicate<RecordInfo> wanted, @Nullable String cursor, int limit) {
        if (state == State.ABSENT) {
            throw new IllegalArgumentException("Absent records cannot be listed");
        }
        Checks.within("size of a page", limit, 1, LONGEST_PAGE);
        Page<DecodedRecord> page = entries(state == State.COMPLETED, cursor, limit);
        return new Page<>(
                page.items().stream()
                        .map(RecordInfo::new)
                        .filter(record -> record.state() == state && wanted.test(record))
                        .toList(),
                page.next());
    }

    /** Leaves out, with a warning, what this version cannot read: one such record must not hide all the others. */
    public Page<DecodedRecord> entries(boolean completed, @Nullable String cursor, int limit) {
        return entries(completed, cursor, limit, () -> {});
    }

    /** The same, and runs {@code leftOut} if the page lacks a record for that reason. */
    public Page<DecodedRecord> entries(boolean completed, @Nullable String cursor, int limit, Runnable leftOut) {
        Page<StoredRecord> page = Blocking.await(Stages.start(
                () -> completed ? store.listCompleted(cursor, limit) : store.listUnfinished(cursor, limit)));
        List<DecodedRecord> entries = new ArrayList<>();
        String unreadable = null;
        for (StoredRecord stored : page.items()) {
            try {
                entries.add(DecodedRecord.of(stored));
            } catch (FormatException e) {
                unreadable = e.getMessage();
            }
        }
        if (unreadable != null) {
            leftOut.run();
            Events.LOG.warn("Left {} records out of a listing. {}", page.items().size() - entries.size(), unreadable);
        }
        return new Page<>(entries, page.next());
    }
}
