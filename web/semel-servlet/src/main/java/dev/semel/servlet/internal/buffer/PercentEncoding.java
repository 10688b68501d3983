package dev.semel.servlet.internal.buffer;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.ByteArrayOutputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.net.URLEncoder;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Writes what {@link URLEncoder} does in ISO 8859-1, from a table of its answers. On a large form the encoder itself takes
 * longer than the rest of the request. Stored fingerprints depend on these very bytes.
 */
final class PercentEncoding {
    private static final int PIECE_BYTES = 1024;
    private static final int LENGTH_SHIFT = 24;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

    /** For each byte, the one or three that stand for it, and in the last byte how many those are. */
    private static final int[] ESCAPES =
            IntStream.range(0, 256).map(PercentEncoding::escapeOf).toArray();

    private PercentEncoding() {}

    /** Escapes text that holds one byte in each character. */
    static void escape(String text, ByteArrayOutputStream out) {
        byte[] bytes = text.getBytes(ISO_8859_1);
        byte[] escaped = new byte[Math.min(bytes.length, PIECE_BYTES) * Integer.BYTES];
        for (int from = 0; from < bytes.length; from += PIECE_BYTES) {
            int end = Math.min(bytes.length, from + PIECE_BYTES);
            int size = 0;
            for (int i = from; i < end; i++) {
                int escape = ESCAPES[bytes[i] & 0xff];
                INTS.set(escaped, size, escape);
                size += escape >>> LENGTH_SHIFT;
            }
            out.write(escaped, 0, size);
        }
    }

    private static int escapeOf(int unit) {
        byte[] escape = URLEncoder.encode(Character.toString(unit), ISO_8859_1).getBytes(ISO_8859_1);
        return (int) INTS.get(Arrays.copyOf(escape, Integer.BYTES), 0) | escape.length << LENGTH_SHIFT;
    }
}
