package dev.semel.internal.record;

import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** What a transition does to a record. */
public sealed interface Change {

    /** Stores this data. The term is that of a {@link Write}. */
    record Put(RecordData data, @Nullable Duration term) implements Change {
        /** The write that makes this change, under a new stamp. */
        public Write toWrite(RecordId id) {
            return write(id, data.payload());
        }

        /** The same, for a record that holds {@code storedPayload}. An unchanged payload is not sent again. */
        public Write toWrite(RecordId id, byte[] storedPayload) {
            boolean kept = Arrays.equals(data.payload(), storedPayload)
                    && storedPayload.length > 0
                    && !data.progress().phase().isFinal();
            return write(id, kept ? null : data.payload());
        }

        public Put withPayload(byte[] payload) {
            return new Put(new RecordData(data.request(), data.progress(), data.resolverTurn(), payload), term);
        }

        private Write write(RecordId id, byte @Nullable [] payload) {
            return new Write(
                    id, Tokens.next(), data.progress().phase().isFinal(), term, HeaderFormat.write(data), payload);
        }
    }

    /** Deletes the record, which frees its key. */
    record Delete() implements Change {}

    /** Leaves the record as it is. */
    record Keep() implements Change {}
}
