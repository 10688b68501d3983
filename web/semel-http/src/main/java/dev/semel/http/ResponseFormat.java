package dev.semel.http;

import dev.semel.http.internal.message.Headers;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The stored form of a response, big-endian:
 *
 * <pre>
 * version (1 byte)   replayable (1)   status (2)   header count (4)
 * for each header: name length (4), name, value length (4), value, in ISO 8859-1
 * body length (4)   body
 * </pre>
 */
final class ResponseFormat {
    private static final byte VERSION = 1;
    private static final int FIXED_BYTES = 12;

    /** The maximum number of bytes before the body. */
    static final int MAX_HEAD_BYTES = FIXED_BYTES + StoredResponse.MAX_HEADER_BYTES;

    private ResponseFormat() {}

    static StoredResponse encode(
            int status, boolean replayable, List<Map.Entry<String, String>> headers, List<ByteBuffer> body) {
        long headBytes = FIXED_BYTES;
        for (Map.Entry<String, String> field : headers) {
            headBytes += 2L * Integer.BYTES
                    + field.getKey().length()
                    + field.getValue().length();
        }
        if (headBytes > MAX_HEAD_BYTES) {
            throw new IllegalArgumentException(
                    "A stored response's headers may take at most " + StoredResponse.MAX_HEADER_BYTES + " bytes");
        }
        long bodyBytes = body.stream().mapToLong(ByteBuffer::remaining).sum();
        ByteBuffer out = ByteBuffer.allocate(Math.toIntExact(headBytes + bodyBytes));
        out.put(VERSION)
                .put((byte) (replayable ? 1 : 0))
                .putShort((short) status)
                .putInt(headers.size());
        for (Map.Entry<String, String> field : headers) {
            write(field.getKey(), out);
            write(field.getValue(), out);
        }
        out.putInt((int) bodyBytes);
        body.forEach(piece -> out.put(piece.duplicate()));
        return new StoredResponse(status, replayable, headers, out.array(), (int) headBytes);
    }

    /** Decodes a response, which keeps the array without copying it. */
    static StoredResponse decode(byte[] bytes) {
        if (bytes.length > 0 && Byte.toUnsignedInt(bytes[0]) > VERSION) {
            throw new IllegalArgumentException("The stored response has format version " + Byte.toUnsignedInt(bytes[0])
                    + ", but this Semel reads only version " + VERSION + ". Upgrade Semel.");
        }
        try {
            return read(bytes);
        } catch (BufferUnderflowException cutShort) {
            throw damaged();
        }
    }

    private static StoredResponse read(byte[] bytes) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        byte version = in.get();
        int replayable = Byte.toUnsignedInt(in.get());
        int status = in.getShort();
        int count = in.getInt();
        if (version != VERSION || replayable > 1 || !StoredResponse.isFinalStatus(status) || count < 0) {
            throw damaged();
        }
        List<Map.Entry<String, String>> headers = new ArrayList<>();
        while (headers.size() < count) {
            Map.Entry<String, String> field = Map.entry(readText(in), readText(in));
            if (!Headers.isName(field.getKey()) || !Headers.isValue(field.getValue())) {
                throw damaged();
            }
            headers.add(field);
        }
        if (in.getInt() != in.remaining()) {
            throw damaged();
        }
        return new StoredResponse(status, replayable == 1, List.copyOf(headers), bytes, in.position());
    }

    private static void write(String text, ByteBuffer out) {
        out.putInt(text.length()).put(text.getBytes(StandardCharsets.ISO_8859_1));
    }

    private static String readText(ByteBuffer in) {
        int length = in.getInt();
        if (length < 0 || length > in.remaining()) {
            throw damaged();
        }
        byte[] text = new byte[length];
        in.get(text);
        return new String(text, StandardCharsets.ISO_8859_1);
    }

    private static IllegalArgumentException damaged() {
        return new IllegalArgumentException("The stored bytes are not a response: they are damaged, or another"
                + " operation is named " + StoredResponse.OPERATION + " in this namespace");
    }
}
