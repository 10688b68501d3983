package dev.semel.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.id.Uuids;
import dev.semel.kafka.internal.ClientSettings;
import dev.semel.kafka.internal.MessageIds;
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
 * Creates producers whose duplicates a consumer can recognise. They turn on Kafka's own idempotence, which covers the
 * retries of one producer. To cover other duplicates, every record is sent with a message ID.
 *
 * <p>A record that has an ID for {@link IdSource#standard()} keeps it. Any other gets a UUIDv7 in its own
 * headers, so sending the same object again sends the same ID. Only an ID that you {@linkplain #withId derive from the
 * event} survives a restart.
 */
public final class IdempotentProducer {
    private IdempotentProducer() {}

    /**
     * Creates a producer with these settings. Its {@code send} throws {@link IllegalArgumentException} for a record
     * whose ID headers are blank or disagree.
     *
     * @throws IllegalArgumentException if a setting would turn off Kafka's idempotence
     */
    public static <K extends @Nullable Object, V extends @Nullable Object> Producer<K, V> create(
            Map<String, ?> settings, Serializer<K> keys, Serializer<V> values) {
        // A subclass, because the producer would swallow the exceptions of an interceptor.
        return new KafkaProducer<K, V>(ClientSettings.forProducer(settings), keys, values) {
            @Override
            public Future<RecordMetadata> send(ProducerRecord<K, V> record, @Nullable Callback callback) {
                return super.send(ensureId(record), callback);
            }
        };
    }

    /**
     * Returns a copy of the record with this message ID, which replaces any that it had.
     *
     * @throws IllegalArgumentException if the ID is blank
     */
    public static <K extends @Nullable Object, V extends @Nullable Object> ProducerRecord<K, V> withId(
            String id, ProducerRecord<K, V> record) {
        if (id.isBlank()) {
            throw blankId();
        }
        return new ProducerRecord<>(
                record.topic(),
                record.partition(),
                record.timestamp(),
                record.key(),
                record.value(),
                MessageIds.copyWithId(id, record.headers()));
    }

    /**
     * Returns a copy of a received record's headers, for one of several records that are made from it. The new ID is
     * derived from the received ID and the part. So it is the same in every run, and different for each part.
     *
     * @throws IllegalArgumentException if the headers have no ID for {@link IdSource#standard()}
     */
    public static Headers derivedHeaders(Headers received, String part) {
        String id = MessageIds.standard(received);
        if (id == null) {
            throw new IllegalArgumentException(
                    "The record has no message ID to derive one from. Send it with Semel's producer or outbox");
        }
        return MessageIds.copyWithId(MessageIds.derived(id, part), received);
    }

    private static <K extends @Nullable Object, V extends @Nullable Object> ProducerRecord<K, V> ensureId(
            ProducerRecord<K, V> record) {
        Headers headers = record.headers();
        if (MessageIds.standard(headers) != null) {
            return record;
        }
        if (headers.lastHeader(IdSource.HEADER) != null) {
            throw blankId();
        }
        String id = Uuids.v7().toString();
        try {
            headers.add(IdSource.HEADER, id.getBytes(UTF_8));
            return record;
        } catch (IllegalStateException headersAreReadOnly) {
            return withId(id, record);
        }
    }

    private static IllegalArgumentException blankId() {
        return new IllegalArgumentException("The message ID is blank. Give one, or leave it out and Semel makes one");
    }
}
