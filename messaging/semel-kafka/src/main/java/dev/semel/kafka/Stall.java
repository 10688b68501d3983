package dev.semel.kafka;

import org.apache.kafka.common.TopicPartition;

/** A record, or a gap where records were deleted, that is holding back its partition. Immutable. */
public final class Stall {
    private final TopicPartition partition;
    private final long offset;
    private final Throwable cause;
    private final boolean givenUp;

    Stall(TopicPartition partition, long offset, Throwable cause, boolean givenUp) {
        this.partition = partition;
        this.offset = offset;
        this.cause = cause;
        this.givenUp = givenUp;
    }

    /** The partition that waits. */
    public TopicPartition partition() {
        return partition;
    }

    /** The record's offset, or the first that is missing. */
    public long offset() {
        return offset;
    }

    /** Why its last try did not succeed. */
    public Throwable cause() {
        return cause;
    }

    /**
     * Whether it waits for a person: for {@link InboxConsumer#retry} if its tries are used up, and otherwise for {@link
     * InboxConsumer#skip}. If not, it is tried again.
     */
    public boolean isGivenUp() {
        return givenUp;
    }

    @Override
    public String toString() {
        return partition + " at offset " + offset + ": " + cause;
    }
}
