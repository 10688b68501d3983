package dev.semel.kafka;

import dev.semel.kafka.internal.ClientSettings;
import dev.semel.kafka.internal.MessageIds;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.id.Uuids;
import java.util.Map;
import java.util.concurrent.Future;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serializer;
import org.jspecify.annotations.Nullable;

/**
 * Makes producers whose duplicates a consumer can recognise. Kafka's own idempotence, which they turn on, covers the
 * retries of one producer. For the rest, every record leaves with a message ID.
 *
 * <p>A record that has an ID for {@link IdSource#standard()} keeps it. Any other gets a UUIDv7, on the record
 * itself, so that sending that object again sends a copy. Only an ID that you {@linkplain #withId derive from the
 * event} survives a restart.
 */
public final class IdempotentProducer {
    private IdempotentProducer() {}

    /**
     * A producer with these settings. Its {@code send} throws {@link IllegalArgumentException} for a record whose ID
     * headers are blank or disagree.
     *
     * @throws IllegalArgumentException if a setting would undo Kafka's idempotence
     */
    public static <K extends @Nullable Object, V extends @Nullable Object> Producer<K, V> create(
            Map<String, ?> settings, Serializer<K> keys, Serializer<V> values) {
        return new Stamping<>(ClientSettings.ofProducer(settings), keys, values);
    }

    /**
     * A copy of the record with this message ID, in place of any that it had.
     *
     * @throws IllegalArgumentException if the ID is blank
     */
    public static <K extends @Nullable Object, V extends @Nullable Object> ProducerRecord<K, V> withId(
            String id, ProducerRecord<K, V> record) {
        if (id.isBlank()) {
            throw blank();
        }
        return new ProducerRecord<>(
                record.topic(),
                record.partition(),
                record.timestamp(),
                record.key(),
                record.value(),
                MessageIds.with(id, record.headers()));
    }

    /**
     * A copy of a received record's headers, for one of several records that are made from it. Its ID is derived from
     * the received one and the part, so every run gives the same ID, and every part another.
     *
     * @throws IllegalArgumentException if the headers have no ID for {@link IdSource#standard()}
     */
    public static Headers derivedHeaders(Headers received, String part) {
        String id = MessageIds.standard(received);
        if (id == null) {
            throw new IllegalArgumentException(
                    "The record has no message ID to derive one from. Send it with Semel's producer or outbox");
        }
        return MessageIds.with(MessageIds.derived(id, part), received);
    }

    private static <K extends @Nullable Object, V extends @Nullable Object> ProducerRecord<K, V> stamped(
            ProducerRecord<K, V> record) {
        Headers headers = record.headers();
        if (MessageIds.standard(headers) != null) {
            return record;
        }
        if (headers.lastHeader(IdSource.HEADER) != null) {
            throw blank();
        }
        String id = Uuids.v7().toString();
        try {
            headers.add(IdSource.HEADER, id.getBytes(UTF_8));
            return record;
        } catch (IllegalStateException sealedByAnotherProducer) {
            return withId(id, record);
        }
    }

    private static IllegalArgumentException blank() {
        return new IllegalArgumentException("The message ID is blank. Give one, or leave it out and Semel makes one");
    }

    /** A subclass rather than an interceptor, whose exceptions the producer would swallow. */
    private static final class Stamping<K extends @Nullable Object, V extends @Nullable Object>
            extends KafkaProducer<K, V> {
        Stamping(Map<String, Object> settings, Serializer<K> keys, Serializer<V> values) {
            super(settings, keys, values);
        }

        @Override
        public Future<RecordMetadata> send(ProducerRecord<K, V> record, @Nullable Callback callback) {
            return super.send(stamped(record), callback);
        }
    }
}
