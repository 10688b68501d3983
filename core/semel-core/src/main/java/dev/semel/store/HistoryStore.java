package dev.semel.store;

import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * The history of records. An entry never changes, and stays after its record is gone. Once it has expired, no listing
 * shows it. To add an entry atomically with a change, use {@link Store#edit}.
 */
public interface HistoryStore {

    /**
     * Returns whether the store can keep history, without asking the server. The default is true. If it is false, as for
     * a SQL database without the table, the other methods and an edit with an entry fail as not applied, and say why.
     */
    default boolean isAvailable() {
        return true;
    }

    /** Adds an entry, unless one with its id is there. A command that is sent twice is therefore harmless. */
    CompletionStage<Void> add(HistoryEntry entry);

    /**
     * Lists entries by time and then by id, both descending. Paged as {@link Store#listUnfinished} is.
     *
     * @param recordId the record whose entries to list, or null for all records
     */
    CompletionStage<Page<HistoryEntry>> list(@Nullable RecordId recordId, @Nullable String cursor, int limit);

    /**
     * Deletes up to {@code limit} expired entries. Several nodes may purge at once.
     *
     * @return how many this call deleted; always 0 for a store whose server deletes them itself
     */
    CompletionStage<Integer> purge(int limit);
}
