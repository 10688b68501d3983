package dev.semel.kafka.internal.consumer;

import dev.semel.Delivery;
import dev.semel.kafka.IdSource;
import java.nio.ByteBuffer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Deserializer;
import org.jspecify.annotations.Nullable;

/**
 * Turns a record's bytes into a delivery. The consumer itself reads only bytes, so a record that cannot be decoded
 * fails like any other, and a dead letter has the original bytes.
 */
public record RecordDecoder<K extends @Nullable Object, V extends @Nullable Object>(
        Deserializer<K> keys, Deserializer<V> values, IdSource<K, V> ids) {
    private static final byte[] EMPTY = {};

    Delivery<ConsumerRecord<K, V>> decode(ConsumerRecord<byte[], byte[]> raw) {
        // Deserializers and handlers may remove headers, which a retry and a dead letter still need.
        Headers headers = new RecordHeaders(raw.headers().toArray());
        ConsumerRecord<K, V> record = new ConsumerRecord<>(
                raw.topic(),
                raw.partition(),
                raw.offset(),
                raw.timestamp(),
                raw.timestampType(),
                raw.serializedKeySize(),
                raw.serializedValueSize(),
                raw.key() == null ? null : keys.deserialize(raw.topic(), headers, raw.key()),
                raw.value() == null ? null : values.deserialize(raw.topic(), headers, raw.value()),
                headers,
                raw.leaderEpoch());
        return Delivery.of(ids.requireIdOf(record), record).content(contentOf(raw));
    }

    /** Its digest is stored, so this form must never change. Headers are left out, because tracing rewrites them. */
    private static byte[] contentOf(ConsumerRecord<byte[], byte[]> raw) {
        byte[] key = raw.key() == null ? EMPTY : raw.key();
        byte[] value = raw.value() == null ? EMPTY : raw.value();
        return ByteBuffer.allocate(Integer.BYTES + key.length + value.length)
                .putInt(key.length)
                .put(key)
                .put(value)
                .array();
    }
}
