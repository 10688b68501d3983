package dev.semel.spring.internal.value;

import dev.semel.internal.Sha256;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/** Feeds SHA-256 through a small buffer. Each item encodes its own end, so different sequences give different bytes. */
final class DigestWriter {
    private static final int BUFFER_BYTES = 512;
    private static final int MAX_NUMBER_BYTES = 10;
    private static final int MAX_UNIT_BYTES = 3;

    private final MessageDigest digest = Sha256.newDigest();
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int size;

    DigestWriter tag(char tag) {
        makeRoomFor(1);
        buffer[size++] = (byte) tag;
        return this;
    }

    DigestWriter number(long value) {
        makeRoomFor(MAX_NUMBER_BYTES);
        size = put(value, buffer, size);
        return this;
    }

    /** Writes UTF-16 units, because UTF-8 would encode every unpaired surrogate the same way. */
    DigestWriter text(String text) {
        int length = text.length();
        number(length);
        for (int from = 0; from < length; ) {
            int count = Math.min(length - from, BUFFER_BYTES / MAX_UNIT_BYTES);
            makeRoomFor(count * MAX_UNIT_BYTES);
            putUnits(text, from, from + count);
            from += count;
        }
        return this;
    }

    DigestWriter bytes(ByteBuffer bytes) {
        int length = bytes.remaining();
        number(length);
        makeRoomFor(length);
        if (length > BUFFER_BYTES) {
            digest.update(bytes);
        } else {
            bytes.get(buffer, size, length);
            size += length;
        }
        return this;
    }

    /** Returns the digest of what was written, and resets the writer. */
    byte[] finish() {
        flush();
        return digest.digest();
    }

    /** The first loop has a fixed stride, which lets the compiler drop its bounds checks. */
    private void putUnits(String text, int from, int to) {
        byte[] into = buffer;
        int shift = size - from;
        int i = from;
        for (char unit; i < to && (unit = text.charAt(i)) < 0x80; i++) {
            into[shift + i] = (byte) unit;
        }
        int at = shift + i;
        for (; i < to; i++) {
            at = put(text.charAt(i), into, at);
        }
        size = at;
    }

    /** Writes unsigned LEB128: seven bits a byte, lowest first. Returns where it ends. */
    private static int put(long value, byte[] into, int start) {
        int at = start;
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            into[at++] = (byte) (rest | 0x80);
        }
        into[at] = (byte) rest;
        return at + 1;
    }

    private void makeRoomFor(int bytes) {
        if (bytes > BUFFER_BYTES - size) {
            flush();
        }
    }

    private void flush() {
        digest.update(buffer, 0, size);
        size = 0;
    }
}
