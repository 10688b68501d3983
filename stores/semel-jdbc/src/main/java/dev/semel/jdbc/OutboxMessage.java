package dev.semel.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A message for an {@link Outbox}. Messages with the same topic and key are published in order; one without a key has
 * no order. Immutable: each method returns a changed copy. Arrays are not copied, so leave them unchanged.
 */
public final class OutboxMessage {
    private static final Pattern TOPIC = Pattern.compile("[\\x21-\\x7e]{1,255}");
    private static final int MAX_ID_BYTES = 255;

    private final String id;
    private final String topic;
    private final byte @Nullable [] key;
    private final byte @Nullable [] value;
    private final List<Map.Entry<String, byte[]>> headers;

    OutboxMessage(
            String id,
            String topic,
            byte @Nullable [] key,
            byte @Nullable [] value,
            List<Map.Entry<String, byte[]>> headers) {
        this.id = id;
        this.topic = topic;
        this.key = key;
        this.value = value;
        this.headers = headers;
    }

    /**
     * Creates a message whose ID is a random UUID. A null value is a tombstone.
     *
     * @throws IllegalArgumentException unless the topic is 1 to 255 visible ASCII characters
     */
    public static OutboxMessage ofBytes(String topic, byte @Nullable [] key, byte @Nullable [] value) {
        if (!TOPIC.matcher(Objects.requireNonNull(topic, "topic")).matches()) {
            throw new IllegalArgumentException("A topic's name is 1 to 255 visible ASCII characters");
        }
        return new OutboxMessage(UUID.randomUUID().toString(), topic, key, value, List.of());
    }

    /** Does the same as {@link #ofBytes}, with key and value in UTF-8. */
    public static OutboxMessage of(String topic, @Nullable String key, @Nullable String value) {
        return ofBytes(topic, key == null ? null : key.getBytes(UTF_8), value == null ? null : value.getBytes(UTF_8));
    }

    /**
     * Returns a copy with an ID of your own. Consumers handle each ID once, whatever its topic.
     *
     * @throws IllegalArgumentException unless it is 1 to 255 bytes of UTF-8 that neither start nor end with white space
     *     or a double quote, which consumers would strip
     */
    public OutboxMessage id(String id) {
        byte[] bytes = id.getBytes(UTF_8);
        if (id.isEmpty() || bytes.length > MAX_ID_BYTES || !id.equals(new String(bytes, UTF_8))) {
            throw new IllegalArgumentException("A message ID is 1 to " + MAX_ID_BYTES + " bytes of valid UTF-8");
        }
        if (!id.equals(id.strip()) || id.startsWith("\"") || id.endsWith("\"")) {
            throw new IllegalArgumentException("A message ID may not start or end with white space or a double quote");
        }
        return new OutboxMessage(id, topic, key, value, headers);
    }

    /** Returns a copy with one more header, after the others. A name may repeat. */
    public OutboxMessage header(String name, byte[] content) {
        List<Map.Entry<String, byte[]>> more = new ArrayList<>(headers);
        more.add(Map.entry(name, content));
        return new OutboxMessage(id, topic, key, value, List.copyOf(more));
    }

    /** Does the same as {@link #header(String, byte[])} with the text in UTF-8. */
    public OutboxMessage header(String name, String content) {
        return header(name, content.getBytes(UTF_8));
    }

    /** Returns the ID that every copy of this message carries. */
    public String id() {
        return id;
    }

    /** Returns the topic that it is sent to. */
    public String topic() {
        return topic;
    }

    /** Returns the key by which it is ordered, or null if it has none. */
    public byte @Nullable [] key() {
        return key;
    }

    /** Returns its content, or null for a tombstone. */
    public byte @Nullable [] value() {
        return value;
    }

    /** Returns its headers, in order. */
    public List<Map.Entry<String, byte[]>> headers() {
        return headers;
    }
}
