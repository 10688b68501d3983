package dev.semel.kafka.internal.consumer;

import java.time.Instant;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/**
 * A partition that must not go on from an offset yet.
 */
public record PartitionStall(TopicPartition partition, long offset, Kind kind, KafkaException cause) {
    /** Why a partition is held. */
    public enum Kind {
        /** Records are missing there. A person must decide. */
        GAP,
        /** The inbox may have forgotten the record there. A person must decide. */
        OLD,
        /** The store has not said whether that is so, and is asked again. */
        STORE
    }

    private static final String GO_ON =
            " call InboxConsumer.skip, or stop the group and run kafka-consumer-groups --reset-offsets --execute --topic ";

    static PartitionStall ofGap(TopicPartition partition, long offset, long beginning) {
        String text = "The records at offsets " + offset + " to " + (beginning - 1) + " of " + partition
                + " were deleted before this group had handled them. Recover their events from the producer."
                + " To go on without them," + GO_ON + nameOf(partition) + " --to-earliest";
        return new PartitionStall(partition, offset, Kind.GAP, new KafkaException(text));
    }

    static PartitionStall ofOld(TopicPartition partition, ConsumerRecord<?, ?> record) {
        String text = describe(partition, record) + ", older than the inbox's memory. It may have been handled and"
                + " forgotten. If this group has never handled such old records, give the inbox a longer retention."
                + " To pass over them," + GO_ON
                + nameOf(partition) + " with a later offset or time";
        return new PartitionStall(partition, record.offset(), Kind.OLD, new KafkaException(text));
    }

    static PartitionStall ofStore(TopicPartition partition, ConsumerRecord<?, ?> record, RuntimeException failure) {
        String text = describe(partition, record) + ", and waits for the store to say whether the inbox may have"
                + " forgotten it: " + failure.getMessage();
        return new PartitionStall(partition, record.offset(), Kind.STORE, new KafkaException(text, failure));
    }

    /** Whether only a person can end it. */
    public boolean needsPerson() {
        return kind != Kind.STORE;
    }

    private static String describe(TopicPartition partition, ConsumerRecord<?, ?> record) {
        return "The record at offset " + record.offset() + " of " + partition + " is from "
                + Instant.ofEpochMilli(record.timestamp());
    }

    private static String nameOf(TopicPartition partition) {
        return partition.topic() + ":" + partition.partition();
    }
}
