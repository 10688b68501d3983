package dev.semel.spring.internal.value;

import dev.semel.internal.Sha256;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/** Feeds SHA-256 through a small buffer. Each item encodes its own end, so different sequences give different bytes. */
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

    /** Writes UTF-16 units, because UTF-8 would encode every unpaired surrogate the same way. */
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

    /** Returns the digest of what was written, and resets the writer. */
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
