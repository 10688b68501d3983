package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Reads what {@link ByteWriter} wrote, and throws {@link FormatException} at anything else. */
final class ByteReader {
    private final byte[] in;
    private int position;

    ByteReader(byte[] in) {
        this.in = in;
    }

    long number() {
        long value = 0;
        for (int shift = 0; shift < Long.SIZE && hasMore(); shift += 7) {
            byte next = in[position++];
            value |= (long) (next & 0x7F) << shift;
            if (next >= 0) {
                return value;
            }
        }
        throw FormatException.damaged();
    }

    int count() {
        long value = number();
        if (value < 0 || value > Integer.MAX_VALUE) {
            throw FormatException.damaged();
        }
        return (int) value;
    }

    byte[] bytes() {
        int length = count();
        if (length > in.length - position) {
            throw FormatException.damaged();
        }
        position += length;
        return Arrays.copyOfRange(in, position - length, position);
    }

    String text() {
        return new String(bytes(), UTF_8);
    }

    byte[] rest() {
        int from = position;
        position = in.length;
        return Arrays.copyOfRange(in, from, position);
    }

    boolean hasMore() {
        return position < in.length;
    }
}
