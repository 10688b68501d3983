package dev.semel.store;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a record is to become. All that may grow in later versions lives in the header, so these components are final.
 * The arrays are shared, not copied: nobody changes them.
 *
 * @param stamp a random number that names this write; the next write must quote it
 * @param completed whether the record is completed, and so expires at its deadline
 * @param term the time from now, on the store's clock, to the record's deadline, at most 100 years; null keeps the
 *     deadline, and occurs only in {@link Store#replace} of a record that stays unfinished
 * @param header opaque bytes, at most {@value #MAX_HEADER_BYTES}, that listings return
 * @param payload opaque bytes, possibly none and possibly many megabytes, that listings leave out
 */
@SuppressWarnings("ArrayRecordComponent")
public record Write(
        RecordId id,
        long stamp,
        boolean completed,
        @Nullable Duration term,
        byte[] header,
        byte[] payload) {
    /** The length of the longest header. */
    public static final int MAX_HEADER_BYTES = 4096;
}
