package dev.semel.jdbc.internal.outbox;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.Publisher;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A message as it is stored: a version byte; the ID, topic, key and value; then each header's name and content. Each
 * field follows its length in four bytes, where -1 stands for null.
 */
final class OutboxFormat {
    static final int MAX_BYTES = 8 << 20;

    private static final byte VERSION = 1;
    private static final int NULL = -1;

    private OutboxFormat() {}

    static byte[] encode(OutboxMessage message) {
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

    static OutboxMessage decode(byte[] stored) throws Publisher.Unsendable {
        try {
            ByteBuffer body = ByteBuffer.wrap(stored);
            int version = Byte.toUnsignedInt(body.get());
            if (version != VERSION) {
                throw new Publisher.Unsendable(
                        "The message is stored in format " + version + ", and this release of Semel knows only format "
                                + VERSION + ". Upgrade the relay",
                        null);
            }
            String id = text(body);
            String topic = text(body);
            byte[] key = optional(body);
            byte[] value = optional(body);
            List<Map.Entry<String, byte[]>> headers = new ArrayList<>();
            while (body.hasRemaining()) {
                headers.add(Map.entry(text(body), required(body)));
            }
            return new OutboxMessage(id, topic, key, value, List.copyOf(headers));
        } catch (BufferUnderflowException | CharacterCodingException e) {
            throw new Publisher.Unsendable("The stored message is damaged. Drop it", e);
        }
    }

    /**
     * What the messages that must stay in order share. Should two keys ever share a lane, a blocked one would hold
     * back the other, and nothing worse. Nodes of different versions must agree on it.
     */
    static long lane(OutboxMessage message) {
        try {
            byte[] key = message.key();
            MessageDigest sha256 = MessageDigest.getInstance("SHA-256");
            sha256.update(message.topic().getBytes(UTF_8));
            sha256.update((byte) (key == null ? 0 : 1));
            return ByteBuffer.wrap(sha256.digest(key == null ? message.id().getBytes(UTF_8) : key))
                    .getLong();
        } catch (NoSuchAlgorithmException e) {
            throw new AssertionError("Every Java platform has SHA-256", e);
        }
    }

    /** A lenient decoder could give two damaged messages one ID, and consumers would drop the second. */
    private static String text(ByteBuffer body) throws CharacterCodingException {
        return UTF_8.newDecoder().decode(ByteBuffer.wrap(required(body))).toString();
    }

    private static byte @Nullable [] optional(ByteBuffer body) {
        int length = body.getInt();
        return length == NULL ? null : take(body, length);
    }

    private static byte[] required(ByteBuffer body) {
        return take(body, body.getInt());
    }

    private static byte[] take(ByteBuffer body, int length) {
        if (length < 0 || length > body.remaining()) {
            throw new BufferUnderflowException();
        }
        byte[] field = new byte[length];
        body.get(field);
        return field;
    }
}
