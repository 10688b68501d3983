package dev.semel.kafka;

import dev.semel.kafka.internal.consumer.PartitionStall;
import org.apache.kafka.common.TopicPartition;

/** A record, or a gap where records were deleted, that is holding back its partition. Immutable. */
public final class Stall {
    private final PartitionStall stall;

    Stall(PartitionStall stall) {
        this.stall = stall;
    }

    /** Returns the partition that is stalled. */
    public TopicPartition partition() {
        return stall.partition();
    }

    /** Returns the record's offset, or the first offset of the gap. */
    public long offset() {
        return stall.offset();
    }

    /** Returns the reason why the partition does not continue. */
    public Throwable cause() {
        return stall.cause();
    }

    /**
     * Returns whether a person must act: call {@link InboxConsumer#retry} for a record that has no tries left, and
     * {@link InboxConsumer#skip} for a gap or an old record. If false, the consumer tries again by itself.
     */
    public boolean isGivenUp() {
        return stall.needsPerson();
    }

    @Override
    public String toString() {
        return partition() + " at offset " + offset() + ": " + cause();
    }
}
