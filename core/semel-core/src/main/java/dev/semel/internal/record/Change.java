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
            return write(id, HeaderFormat.write(data), data.payload());
        }

        /**
         * The same, for a record whose payload in the store is {@code stored}. That is not sent again if it is
         * unchanged, or if it is large and what was appended to it fits in the header.
         */
        public Write toWrite(RecordId id, byte[] stored) {
            if (!canKeep(stored)) {
                return toWrite(id);
            }
            byte[] header = HeaderFormat.write(data, stored.length);
            return header.length <= Write.MAX_HEADER_BYTES ? write(id, header, null) : toWrite(id);
        }

        public Put withPayload(byte[] payload) {
            return new Put(new RecordData(data.request(), data.progress(), data.resolverTurn(), payload), term);
        }

        private boolean canKeep(byte[] stored) {
            int appended = data.payload().length - stored.length;
            int room = stored.length > Write.MAX_HEADER_BYTES ? Write.MAX_HEADER_BYTES : 0;
            return !data.progress().phase().isFinal()
                    && stored.length > 0
                    && appended >= 0
                    && appended <= room
                    && Arrays.equals(data.payload(), 0, stored.length, stored, 0, stored.length);
        }

        private Write write(RecordId id, byte[] header, byte @Nullable [] payload) {
            return new Write(id, Tokens.next(), data.progress().phase().isFinal(), term, header, payload);
        }
    }

    /** Deletes the record, which frees its key. */
    record Delete() implements Change {}

    /** Leaves the record as it is. */
    record Keep() implements Change {}
}
