package dev.semel.store;

import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The new state of a record. Later versions of Semel add their data to the header, so these components stay the same.
 * The arrays are shared, so do not change them.
 *
 * @param stamp a random number that identifies this write; the next write must pass it as the expected stamp
 * @param completed whether the record is completed, and so expires at its deadline
 * @param term the time from now, on the store's clock, to the record's deadline, at most 100 years; null keeps the
 *     deadline, and occurs only in an {@link Edit}, or in a replacement that leaves the record unfinished
 * @param header opaque bytes, at most {@value #MAX_HEADER_BYTES}, that listings return
 * @param payload opaque bytes, possibly none and possibly many megabytes, that listings leave out; null keeps the
 *     payload, and occurs only in an {@link Edit} or a replacement
 */
@SuppressWarnings("ArrayRecordComponent")
public record Write(
        RecordId id,
        long stamp,
        boolean completed,
        @Nullable Duration term,
        byte[] header,
        byte @Nullable [] payload) {
    /** The length of the longest header. */
    public static final int MAX_HEADER_BYTES = 4096;

    /** Returns how many bytes of payload this write carries, which is 0 if it keeps the payload. */
    public int payloadLength() {
        return payload == null ? 0 : payload.length;
    }

    /** Returns the payload of a write that must have one, such as a claim. */
    public byte[] requirePayload() {
        return Objects.requireNonNull(payload, "a new record needs a payload");
    }
}
