package dev.semel.internal.record;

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
                boolean padded = next == 0 && shift > 0;
                if (padded || value >>> shift != next) {
                    break;
                }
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

    boolean flag() {
        int value = count();
        if (value > 1) {
            throw FormatException.damaged();
        }
        return value == 1;
    }

    byte[] bytes() {
        int length = skipBytes();
        return Arrays.copyOfRange(in, position - length, position);
    }

    /** Passes what {@link #bytes} would read, and returns its length. */
    int skipBytes() {
        int length = count();
        if (length > in.length - position) {
            throw FormatException.damaged();
        }
        position += length;
        return length;
    }

    String text() {
        byte[] bytes = bytes();
        String text = new String(bytes, UTF_8);
        // The decoder puts this character in place of whatever is not UTF-8.
        if (text.indexOf('\uFFFD') >= 0 && !Arrays.equals(text.getBytes(UTF_8), bytes)) {
            throw FormatException.damaged();
        }
        return text;
    }

    byte[] rest() {
        int from = position;
        position = in.length;
        return Arrays.copyOfRange(in, from, position);
    }

    int position() {
        return position;
    }

    boolean hasMore() {
        return position < in.length;
    }
}
