package dev.semel.kafka;

import org.apache.kafka.common.TopicPartition;

/** A record that is holding back its partition. Immutable. */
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

    /** The record's offset. */
    public long offset() {
        return offset;
    }

    /** Why its last try did not succeed. */
    public Throwable cause() {
        return cause;
    }

    /** Whether its tries are used up, so that it waits for {@link InboxConsumer#retry}. If not, it is tried again. */
    public boolean isGivenUp() {
        return givenUp;
    }

    @Override
    public String toString() {
        return partition + " at offset " + offset + ": " + cause;
    }
}
