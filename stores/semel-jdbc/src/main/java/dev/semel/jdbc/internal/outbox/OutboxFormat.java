package dev.semel.jdbc.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Sha256;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of a message: a version byte; the ID, topic, key and value; then each header's name and content. Each
 * field follows its length in four bytes, where -1 stands for null.
 */
public final class OutboxFormat {
    static final int MAX_BYTES = 8 << 20;

    private static final byte VERSION = 1;
    private static final int NULL = -1;
    private static final char REPLACEMENT = 0xFFFD;

    /** Creates a message from its stored fields, without the checks that new messages get. */
    public interface Factory<T> {
        T create(
                String id,
                String topic,
                byte @Nullable [] key,
                byte @Nullable [] value,
                List<Map.Entry<String, byte[]>> headers);
    }

    private OutboxFormat() {}

    public static byte[] encode(OutboxMessage message) {
        List<byte @Nullable []> fields = new ArrayList<>(Arrays.asList(
                message.id().getBytes(UTF_8), message.topic().getBytes(UTF_8), message.key(), message.value()));
        for (Map.Entry<String, byte[]> header : message.headers()) {
            fields.add(header.getKey().getBytes(UTF_8));
            fields.add(header.getValue());
        }
        long size = 1;
        for (byte[] field : fields) {
            size += Integer.BYTES + (field == null ? 0L : field.length);
        }
        if (size > MAX_BYTES) {
            throw new IllegalArgumentException("The message has " + size + " bytes, and the outbox takes up to 8 MiB."
                    + " Store the content elsewhere and send a reference to it");
        }
        ByteBuffer body = ByteBuffer.allocate((int) size).put(VERSION);
        for (byte[] field : fields) {
            if (field == null) {
                body.putInt(NULL);
            } else {
                body.putInt(field.length).put(field);
            }
        }
        return body.array();
    }

    public static <T> T decode(byte[] stored, Factory<T> factory) throws Publisher.Unsendable {
        try {
            ByteBuffer body = ByteBuffer.wrap(stored);
            int version = Byte.toUnsignedInt(body.get());
            if (version != VERSION) {
                throw new Publisher.Unsendable(
                        "The message is stored in format " + version + ", and this release of Semel knows only format "
                                + VERSION + ". Upgrade the relay",
                        null);
            }
            String id = readText(body);
            String topic = readText(body);
            byte[] key = readNullable(body);
            byte[] value = readNullable(body);
            List<Map.Entry<String, byte[]>> headers = new ArrayList<>();
            while (body.hasRemaining()) {
                headers.add(Map.entry(readText(body), readField(body)));
            }
            return factory.create(id, topic, key, value, List.copyOf(headers));
        } catch (BufferUnderflowException | CharacterCodingException e) {
            throw new Publisher.Unsendable("The stored message is damaged. Drop it", e);
        }
    }

    /** Returns the key of a stored message, or null if it has none or cannot be decoded. */
    static byte @Nullable [] keyIfReadable(byte[] stored) {
        try {
            return decode(stored, (id, topic, key, value, headers) -> Optional.ofNullable(key))
                    .orElse(null);
        } catch (Publisher.Unsendable e) {
            return null;
        }
    }

    /**
     * Returns the value of the {@code lane} column, which is equal for messages that must stay in order. If two keys
     * have the same hash, the only harm is that a blocked one holds back the other. Nodes of different versions must
     * agree on it.
     */
    public static long keyHash(OutboxMessage message) {
        byte[] topic = message.topic().getBytes(UTF_8);
        byte[] key = message.key();
        byte[] keyOrId = key == null ? message.id().getBytes(UTF_8) : key;
        ByteBuffer input = ByteBuffer.allocate(topic.length + 1 + keyOrId.length)
                .put(topic)
                .put((byte) (key == null ? 0 : 1))
                .put(keyOrId);
        return ByteBuffer.wrap(Sha256.of(input.array())).getLong();
    }

    /**
     * Decodes strictly. A lenient decoder could give two damaged messages one ID, and consumers would drop the second.
     */
    private static String readText(ByteBuffer body) throws CharacterCodingException {
        byte[] field = readField(body);
        String lenient = new String(field, UTF_8);
        // The strict decoder is slow, and is only needed if the lenient one may have replaced something.
        return lenient.indexOf(REPLACEMENT) < 0
                ? lenient
                : UTF_8.newDecoder().decode(ByteBuffer.wrap(field)).toString();
    }

    private static byte @Nullable [] readNullable(ByteBuffer body) {
        int length = body.getInt();
        return length == NULL ? null : readBytes(body, length);
    }

    private static byte[] readField(ByteBuffer body) {
        return readBytes(body, body.getInt());
    }

    private static byte[] readBytes(ByteBuffer body, int length) {
        if (length < 0 || length > body.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] field = new byte[length];
        body.get(field);
        return field;
    }
}
