package dev.semel.spring.internal.value;

import dev.semel.internal.Sha256;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/** Feeds SHA-256 through a small buffer. Whatever it writes shows where it ends, so no two sequences look alike. */
final class DigestWriter {
    private static final int BUFFER_BYTES = 256;

    private final MessageDigest digest = Sha256.newDigest();
    private final byte[] buffer = new byte[BUFFER_BYTES];
    private int size;

    DigestWriter tag(char tag) {
        put(tag);
        return this;
    }

    /** Unsigned LEB128: seven bits a byte, lowest first. */
    DigestWriter number(long value) {
        long rest = value;
        for (; (rest & ~0x7FL) != 0; rest >>>= 7) {
            put((int) rest | 0x80);
        }
        put((int) rest);
        return this;
    }

    /** By UTF-16 units, because UTF-8 would write every half of a surrogate pair alike. */
    DigestWriter text(String text) {
        number(text.length());
        for (int i = 0; i < text.length(); i++) {
            number(text.charAt(i));
        }
        return this;
    }

    DigestWriter bytes(ByteBuffer bytes) {
        number(bytes.remaining());
        flush();
        digest.update(bytes);
        return this;
    }

    /** The digest of what was written. The writer then starts afresh. */
    byte[] finish() {
        flush();
        return digest.digest();
    }

    private void put(int low) {
        if (size == buffer.length) {
            flush();
        }
        buffer[size++] = (byte) low;
    }

    private void flush() {
        digest.update(buffer, 0, size);
        size = 0;
    }
}
