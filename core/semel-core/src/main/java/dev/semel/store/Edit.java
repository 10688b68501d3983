package dev.semel.store;

import org.jspecify.annotations.Nullable;

/**
 * A change to one record, which may be completed, for {@link Store#edit}.
 *
 * @param stamp the stamp that the record must still have
 * @param write what the record becomes, under a new stamp, or null to delete it
 * @param entry what to add to the history if the record is changed, or null for nothing
 */
public record Edit(
        RecordId id,
        long stamp,
        @Nullable Write write,
        @Nullable HistoryEntry entry) {
    /** Checks that the write has a new stamp, and that it and the entry belong to this record. */
    public Edit {
        if ((write != null && !write.id().equals(id))
                || (entry != null && !entry.recordId().equals(id))) {
            throw new IllegalArgumentException("The write and the history entry of an edit must name record " + id);
        }
        if (write != null && write.stamp() == stamp) {
            throw new IllegalArgumentException("An edit must give the record a new stamp");
        }
    }

    /** Returns an edit that overwrites the record and keeps its creation time. */
    public static Edit overwrite(long stamp, Write write) {
        return new Edit(write.id(), stamp, write, null);
    }

    /** Returns an edit that deletes the record. */
    public static Edit remove(RecordId id, long stamp) {
        return new Edit(id, stamp, null, null);
    }

    /** Returns this edit with an entry for the history. */
    public Edit withHistory(HistoryEntry entry) {
        return new Edit(id, stamp, write, entry);
    }
}
