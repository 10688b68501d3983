package dev.semel.internal.record;

import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** What a transition does to a record. */
public sealed interface Change {

    /** Stores this data. The term is that of a {@link Write}. */
    record Put(RecordData data, @Nullable Duration term) implements Change {
        /** The write that makes this change, under a new stamp. */
        public Write toWrite(RecordId id) {
            boolean completed = data.progress().phase() == Phase.COMPLETED;
            return new Write(id, Tokens.next(), completed, term, HeaderFormat.write(data), data.payload());
        }
    }

    /** Deletes the record, which frees its key. */
    record Delete() implements Change {}

    /** Leaves the record as it is. */
    record Keep() implements Change {}
}
