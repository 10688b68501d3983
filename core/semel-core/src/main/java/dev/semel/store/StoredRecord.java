package dev.semel.store;

/**
 * A record as a store read it. Times are milliseconds since 1970 on the store's clock. The other components are those
 * of the last {@link Write}.
 *
 * @param createdAt when the record was claimed
 * @param deadline when the term of the last write that had one ends
 * @param readAt when the store read the record
 */
@SuppressWarnings("ArrayRecordComponent")
public record StoredRecord(
        RecordId id,
        long stamp,
        boolean completed,
        long createdAt,
        long deadline,
        long readAt,
        byte[] header,
        byte[] payload) {}
