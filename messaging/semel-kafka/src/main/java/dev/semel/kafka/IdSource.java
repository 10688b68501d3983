package dev.semel.kafka;

import dev.semel.kafka.internal.MessageIds;
import java.util.Objects;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.jspecify.annotations.Nullable;

/**
 * Finds the ID that all the copies of a message share. It can be any function of a record.
 *
 * <p>The sources that read headers ignore the case of a name, and the white space and double quotes around a value. A
 * header may repeat, but only with the same value.
 */
@FunctionalInterface
public interface IdSource<K extends @Nullable Object, V extends @Nullable Object> {
    /** The header in which Semel's producer and outbox send the ID. */
    String HEADER = "semel-id";

    /** Returns the record's ID, which may have any length, or null or blank if it has none. */
    @Nullable
    String idOf(ConsumerRecord<K, V> record);

    /** Returns a source that uses the other source for a record in which this one finds no ID. */
    default IdSource<K, V> or(IdSource<K, V> other) {
        Objects.requireNonNull(other, "other");
        return record -> {
            String id = idOf(record);
            return id == null || id.isBlank() ? other.idOf(record) : id;
        };
    }

    /**
     * Returns a source that adds a part to the ID. Use it for records that were split from one record and inherited its
     * ID, as in Kafka Streams. The part must differ between those records, and be the same in every copy of each.
     */
    default IdSource<K, V> and(Function<? super ConsumerRecord<K, V>, String> part) {
        Objects.requireNonNull(part, "part");
        return record -> {
            String id = idOf(record);
            return id == null || id.isBlank()
                    ? null
                    : MessageIds.derived(id, Objects.requireNonNull(part.apply(record), "the part of the ID"));
        };
    }

    /** Reads Semel's header, or else those of {@link #cloudEvents}, or else that of {@link #debezium}. */
    static <K extends @Nullable Object, V extends @Nullable Object> IdSource<K, V> standard() {
        return record -> MessageIds.standard(record.headers());
    }

    /** Reads the header with this name. */
    static <K extends @Nullable Object, V extends @Nullable Object> IdSource<K, V> header(String name) {
        Objects.requireNonNull(name, "name");
        return record -> MessageIds.header(record.headers(), name);
    }

    /** Reads the headers {@code ce_source} and {@code ce_id} together, as a CloudEvent in binary mode has them. */
    static <K extends @Nullable Object, V extends @Nullable Object> IdSource<K, V> cloudEvents() {
        return record -> MessageIds.cloudEvent(record.headers());
    }

    /** Reads the header {@code id}, as Debezium's outbox event router sends it. */
    static <K extends @Nullable Object, V extends @Nullable Object> IdSource<K, V> debezium() {
        return header(MessageIds.DEBEZIUM_HEADER);
    }

    /**
     * Uses the record's topic, partition, offset and timestamp. That removes redeliveries, but not what a producer sent
     * twice. The timestamp distinguishes the records of a topic that was deleted and created again.
     */
    static <K extends @Nullable Object, V extends @Nullable Object> IdSource<K, V> offset() {
        return record -> record.topic() + ":" + record.partition() + ":" + record.offset() + ":" + record.timestamp();
    }

    /**
     * Returns the record's ID for an inbox. An ID of over 255 bytes is replaced by its digest, never truncated.
     *
     * @throws IllegalArgumentException if the record has no ID, or headers that disagree about it
     */
    default String requireIdOf(ConsumerRecord<K, V> record) {
        String id = idOf(record);
        if (id == null || id.isBlank()) {
            throw new IllegalArgumentException("The record has no message ID. Send it with Semel's producer or outbox,"
                    + " or give the consumer an IdSource that fits, such as IdSource.offset()");
        }
        return MessageIds.limitLength(id);
    }
}
