package dev.semel.store;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Keeps records, and changes each one atomically. A store does not know owners, fingerprints or doubt. It offers
 * insert-if-absent and compare-and-set, and Semel builds the state machine on those.
 *
 * <p>Rules for every method, here and in {@link HistoryStore}, {@link LeaseStore} and {@link CounterStore}:
 *
 * <ul>
 *   <li>It is thread-safe, returns without blocking and never throws: a failure fails the stage with a
 *       {@link StoreException}. Every stage ends within a timeout, even if the server never answers.
 *   <li>A stage completes only after its write is durable.
 *   <li>Times come from the store's own clock, never from the calling node's.
 *   <li>A completed record whose deadline has come is <em>expired</em>, and every method treats it as absent. An
 *       unfinished record never expires.
 * </ul>
 *
 * <p>{@code StoreContract} in {@code semel-testkit} tests these rules.
 */
public interface Store extends AutoCloseable {

    /**
     * Stores a record, unfinished or completed, unless its id already has one, in one atomic operation.
     *
     * <p>While an open {@link Transaction} has claimed the id, this claim never stores its record. It waits for the
     * transaction to end, and fails as not applied if that takes too long.
     *
     * @return empty if this claim stored the record, else the record that was there. A claim that is sent twice may
     *     find its own record, which Semel recognizes by the stamp.
     */
    CompletionStage<Optional<StoredRecord>> claim(Write write);

    /**
     * Overwrites an unfinished record if it still has {@code stamp}, keeping its creation time. A completed record is
     * never overwritten.
     *
     * @return whether this call overwrote it. A store may also answer false rather than wait for a record that another
     *     writer has locked: Semel reads the record after every false and decides again.
     */
    CompletionStage<Boolean> replace(long stamp, Write write);

    /** Deletes an unfinished record if it still has {@code stamp}. Answers as {@link #replace} does. */
    CompletionStage<Boolean> remove(RecordId id, long stamp);

    /**
     * Overwrites or deletes a record, <em>even a completed one</em>, if it still has the edit's stamp. The edit's history
     * entry is {@linkplain HistoryStore#add added} in the same atomic operation, and only if the record is changed.
     * Answers as {@link #replace} does.
     */
    CompletionStage<Boolean> edit(Edit edit);

    /**
     * Stores copies of another store's records, with their stamps, creation times and deadlines. It skips each id that
     * already has a record. After a failure some copies may be stored, and the call can be repeated.
     *
     * @param records up to 1,000 records with different ids and their payloads, few enough to send within a timeout
     */
    CompletionStage<Void> putIfAbsent(List<StoredRecord> records);

    /** Reads a record, seeing every write that completed before this call. */
    CompletionStage<Optional<StoredRecord>> read(RecordId id);

    /**
     * Lists unfinished records, earliest deadline first, with empty payloads. The cost does not depend on how many
     * completed records there are.
     *
     * @param cursor null for the first page, then the last page's {@link Page#next()}
     * @param limit the maximum number of records, 1 to 1,000
     */
    default CompletionStage<Page<StoredRecord>> listUnfinished(@Nullable String cursor, int limit) {
        return listUnfinished(0, cursor, limit);
    }

    /**
     * Lists the unfinished records whose deadline is {@code from} or later, in the same way. The cost does not depend on
     * how many records come before them.
     *
     * @param from milliseconds since 1970 on the store's clock, not negative; used only for the first page
     */
    CompletionStage<Page<StoredRecord>> listUnfinished(long from, @Nullable String cursor, int limit);

    /** Lists completed records in any order, with empty payloads. Paged as {@link #listUnfinished} is. */
    CompletionStage<Page<StoredRecord>> listCompleted(@Nullable String cursor, int limit);

    /**
     * Deletes up to {@code limit} expired records. Several nodes may purge at once, under traffic.
     *
     * @return how many this call deleted; always 0 for a store whose server deletes them itself
     */
    CompletionStage<Integer> purge(int limit);

    /** Returns the history of the records. */
    HistoryStore history();

    /** Returns the named leases. */
    LeaseStore leases();

    /** Returns the counters. */
    CounterStore counters();

    /** Returns the way to commit records with the application's own writes. The default is empty: only SQL stores have one. */
    default Optional<Transactions> transactions() {
        return Optional.empty();
    }

    /** Frees the threads and connections that the store opened. Later calls fail as not applied. */
    @Override
    void close();
}
