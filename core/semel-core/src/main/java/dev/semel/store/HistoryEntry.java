package dev.semel.store;

import java.time.Duration;

/**
 * One event in the history of a record.
 *
 * @param id a number that no other entry in the store has. It also orders entries with the same time.
 * @param time milliseconds since 1970, or {@link #NOW} in a new entry
 * @param retention how long after its time the entry expires, from zero to 100 years
 * @param body opaque bytes, at most {@value #MAX_BODY_BYTES}. The array is shared, so do not change it.
 */
@SuppressWarnings("ArrayRecordComponent")
public record HistoryEntry(long id, RecordId recordId, long time, Duration retention, byte[] body) {
    /** The time that a store replaces with the time on its own clock. */
    public static final long NOW = 0;

    /** The length of the longest body. */
    public static final int MAX_BODY_BYTES = 16_384;

    private static final Duration MAX_RETENTION = Duration.ofDays(36_525);

    /** Checks the limits. */
    public HistoryEntry {
        if (time < 0 || retention.isNegative() || retention.compareTo(MAX_RETENTION) > 0) {
            throw new IllegalArgumentException("A history entry needs a time after 1970 and a retention from zero to"
                    + " 100 years, not " + time + " and " + retention);
        }
        if (body.length > MAX_BODY_BYTES) {
            throw new IllegalArgumentException(
                    "A history entry has at most " + MAX_BODY_BYTES + " bytes, not " + body.length);
        }
    }
}
