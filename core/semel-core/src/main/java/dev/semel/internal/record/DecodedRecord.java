package dev.semel.internal.record;

import dev.semel.internal.Threads;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import java.util.concurrent.TimeUnit;

/**
 * A stored record with its header decoded.
 *
 * @param receivedAt {@link Threads#nanoTime()} when the store's answer arrived
 */
public record DecodedRecord(StoredRecord stored, RecordData contents, long receivedAt) {

    /**
     * Decodes a record.
     *
     * @throws FormatException if it is damaged or comes from a later version
     */
    public static DecodedRecord of(StoredRecord stored) {
        return new DecodedRecord(stored, HeaderFormat.read(stored.header(), stored.payload()), Threads.nanoTime());
    }

    /** The record's id. */
    public RecordId id() {
        return stored.id();
    }

    /** An estimate of the store's clock that is never ahead of it. */
    long now() {
        return stored.readAt() + TimeUnit.NANOSECONDS.toMillis(Threads.nanoTime() - receivedAt);
    }
}
