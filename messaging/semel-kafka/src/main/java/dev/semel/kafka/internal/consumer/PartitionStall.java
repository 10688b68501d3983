package dev.semel.kafka.internal.consumer;

import java.time.Instant;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** A partition that cannot continue from an offset yet. */
public record PartitionStall(TopicPartition partition, long offset, Kind kind, Throwable cause) {
    /** Why a partition is stalled. */
    public enum Kind {
        /** The record failed or must wait, and is tried again or sent as a dead letter. */
        RETRYING,
        /** The record was given up, and there is no dead-letter topic. */
        GIVEN_UP,
        /** Records were deleted before they were read. */
        GAP,
        /** The record is so old that the inbox may have forgotten it. */
        TOO_OLD,
        /** The store has not answered whether the record is too old, and is asked again. */
        STORE_UNAVAILABLE
    }

    static PartitionStall gap(TopicPartition partition, long offset, long beginning) {
        String text = "The records at offsets " + offset + " to " + (beginning - 1) + " of " + partition
                + " were deleted before this group had handled them. Recover their events from the producer."
                + " To continue without them, " + howToSkip(partition) + " --to-earliest";
        return new PartitionStall(partition, offset, Kind.GAP, new KafkaException(text));
    }

    static PartitionStall tooOld(TopicPartition partition, ConsumerRecord<?, ?> record) {
        String text = describeAge(partition, record) + ", older than what the inbox remembers. It may have been handled"
                + " and forgotten. If this group has never handled such old records, give the inbox a longer retention."
                + " To skip them, " + howToSkip(partition) + " with a later offset or time";
        return new PartitionStall(partition, record.offset(), Kind.TOO_OLD, new KafkaException(text));
    }

    static PartitionStall storeUnavailable(TopicPartition partition, ConsumerRecord<?, ?> record, Exception failure) {
        String text = describeAge(partition, record) + ", and waits for the store to say whether the inbox may have"
                + " forgotten it: " + failure.getMessage();
        return new PartitionStall(
                partition, record.offset(), Kind.STORE_UNAVAILABLE, new KafkaException(text, failure));
    }

    /** Returns whether only a person can end it. */
    public boolean needsPerson() {
        return kind != Kind.RETRYING && kind != Kind.STORE_UNAVAILABLE;
    }

    /** Returns the words with which a message about a record starts. */
    public static String describeRecord(TopicPartition partition, long offset) {
        return "The record at offset " + offset + " of " + partition;
    }

    private static String describeAge(TopicPartition partition, ConsumerRecord<?, ?> record) {
        return describeRecord(partition, record.offset()) + " is from " + Instant.ofEpochMilli(record.timestamp());
    }

    private static String howToSkip(TopicPartition partition) {
        return "call InboxConsumer.skip, or stop the group and run kafka-consumer-groups --reset-offsets --execute"
                + " --topic " + partition.topic() + ":" + partition.partition();
    }
}
