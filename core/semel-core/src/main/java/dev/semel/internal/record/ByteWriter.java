package dev.semel.internal.record;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Arrays;

/** Writes the fields of a stored format. {@link ByteReader} reads them. */
final class ByteWriter {
    private static final int MAX_NUMBER = 10;

    private byte[] out = new byte[128];
    private int size;

    /** Returns the bytes of one array and then another's. If the second is empty, that is the first array itself. */
    static byte[] concat(byte[] first, byte[] second) {
        if (second.length == 0) {
            return first;
        }
        byte[] whole = Arrays.copyOf(first, Math.addExact(first.length, second.length));
        System.arraycopy(second, 0, whole, first.length, second.length);
        return whole;
    }

    /** Unsigned LEB128: seven bits a byte, lowest first. */
    ByteWriter number(long value) {
        makeRoom(MAX_NUMBER);
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            out[size++] = (byte) (rest | 0x80);
            rest >>>= 7;
        }
        out[size++] = (byte) rest;
        return this;
    }

    /** The length, then the bytes. */
    ByteWriter bytes(byte[] value) {
        number(value.length);
        makeRoom(value.length);
        System.arraycopy(value, 0, out, size, value.length);
        size += value.length;
        return this;
    }

    ByteWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    byte[] toBytes() {
        return Arrays.copyOf(out, size);
    }

    private void makeRoom(int bytes) {
        if (out.length - size < bytes) {
            out = Arrays.copyOf(out, Math.max(Math.addExact(size, bytes), 2 * out.length));
        }
    }
}
