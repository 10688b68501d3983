package dev.semel.http.internal.message;

import dev.semel.internal.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.security.MessageDigest;

/** SHA-256 over a sequence of values. Each is preceded by its length, so different sequences give different input. */
public final class Digest {
    private final MessageDigest sha256 = Sha256.newDigest();
    private final ByteBuffer pending = ByteBuffer.allocate(512);

    public static byte[] of(Body body) {
        MessageDigest sha256 = Sha256.newDigest();
        body.blocks().forEach(sha256::update);
        return sha256.digest();
    }

    public static byte[] of(InputStream bytes) throws IOException {
        MessageDigest sha256 = Sha256.newDigest();
        byte[] buffer = new byte[4096];
        for (int count = bytes.read(buffer); count >= 0; count = bytes.read(buffer)) {
            sha256.update(buffer, 0, count);
        }
        return sha256.digest();
    }

    public Digest number(int number) {
        pendingWithRoomFor(Integer.BYTES).putInt(number);
        return this;
    }

    /** Adds the UTF-16 units without encoding them, because encoding makes all lone surrogates equal. */
    public Digest text(String text) {
        number(text.length());
        for (int i = 0; i < text.length(); i++) {
            unit(text.charAt(i));
        }
        return this;
    }

    /** Adds one unit of a text whose length the caller has added. */
    public void unit(char unit) {
        pendingWithRoomFor(Character.BYTES).putChar(unit);
    }

    public Digest bytes(byte[] bytes) {
        number(bytes.length).flush();
        sha256.update(bytes);
        return this;
    }

    /** Returns the digest of everything added. The next value starts a new one. */
    public byte[] finish() {
        flush();
        return sha256.digest();
    }

    private ByteBuffer pendingWithRoomFor(int bytes) {
        if (pending.remaining() < bytes) {
            flush();
        }
        return pending;
    }

    private void flush() {
        sha256.update(pending.flip());
        pending.clear();
    }
}
