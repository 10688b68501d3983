package dev.semel.internal.call;

import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;

/** Stores a record that no attempt owns, such as a cancellation or submitted work, unless its key has one. */
public final class RecordInsert {
    private static final int MAX_TRIES = 8;

    private RecordInsert() {}

    /**
     * Returns the record that the key has afterwards. If the stage fails, the record may still be stored.
     *
     * @param change gives the new record, given the freed one that it replaces, if there is one
     */
    public static CompletableFuture<DecodedRecord> unlessPresent(
            BoundCall call, Function<Optional<DecodedRecord>, Change.Put> change) {
        return unless(DecodedRecord::isPresent, call, change);
    }

    /** Does the same, but keeps any record that passes the test, even a freed one. */
    static CompletableFuture<DecodedRecord> unless(
            Predicate<DecodedRecord> stays, BoundCall call, Function<Optional<DecodedRecord>, Change.Put> change) {
        return tryOnce(stays, call, change, MAX_TRIES);
    }

    /** Returns a write as a record that was read at once. Its times count from 0, since the store has not said when. */
    public static StoredRecord asStored(Write write) {
        long term = Objects.requireNonNull(write.term()).toMillis();
        return new StoredRecord(
                write.id(), write.stamp(), write.completed(), 0, term, 0, write.header(), write.requirePayload());
    }

    private static CompletableFuture<DecodedRecord> tryOnce(
            Predicate<DecodedRecord> stays,
            BoundCall call,
            Function<Optional<DecodedRecord>, Change.Put> change,
            int tries) {
        StoreClient store = call.operation().store();
        if (tries == 0) {
            return CompletableFuture.failedFuture(
                    new StoreException(StoreException.Kind.UNKNOWN, "Other writers keep changing the record"));
        }
        Write insert = change.apply(Optional.empty()).toWrite(call.id());
        return store.send(() -> store.claim(insert)).thenCompose(found -> {
            DecodedRecord record = store.decode(found.orElseGet(() -> asStored(insert)));
            if (stays.test(record)) {
                return CompletableFuture.completedFuture(record);
            }
            Write overFreed = change.apply(Optional.of(record)).toWrite(call.id());
            return store.send(() -> store.replace(record.stored().stamp(), overFreed))
                    .thenCompose(applied -> applied
                            ? CompletableFuture.completedFuture(store.decode(asStored(overFreed)))
                            // A resent write answers false too, so from here on a failure leaves its fate unknown.
                            : tryOnce(stays, call, change, tries - 1).exceptionallyCompose(Stages::failedAsUnknown));
        });
    }
}
