package dev.semel.http.internal.message;

import dev.semel.internal.Sha256;
import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.MessageDigest;

/** SHA-256 over a sequence of values. Each is preceded by its length, so different sequences give different input. */
public final class Digest {
    private static final int BUFFER_BYTES = 512;
    private static final VarHandle INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    private static final VarHandle CHARS = MethodHandles.byteArrayViewVarHandle(char[].class, ByteOrder.BIG_ENDIAN);

    private final MessageDigest sha256 = Sha256.newDigest();
    private final byte[] pending = new byte[BUFFER_BYTES];
    private int size;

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
        makeRoomFor(Integer.BYTES);
        INTS.set(pending, size, number);
        size += Integer.BYTES;
        return this;
    }

    /** Adds the UTF-16 units without encoding them, because encoding makes all lone surrogates equal. */
    public Digest text(String text) {
        number(text.length());
        for (int from = 0; from < text.length(); ) {
            int count = roomForUnits(text.length() - from);
            int start = size;
            for (int i = 0; i < count; i++) {
                CHARS.set(pending, start + i * Character.BYTES, text.charAt(from + i));
            }
            size += count * Character.BYTES;
            from += count;
        }
        return this;
    }

    /** Adds some units of a text whose length the caller has added. */
    public void units(char[] units, int offset, int length) {
        for (int from = offset; from < offset + length; ) {
            int count = roomForUnits(offset + length - from);
            int start = size;
            for (int i = 0; i < count; i++) {
                CHARS.set(pending, start + i * Character.BYTES, units[from + i]);
            }
            size += count * Character.BYTES;
            from += count;
        }
    }

    /** Does the same for a text that has one unit for each of these bytes. */
    public void units(byte[] units, int offset, int length) {
        for (int from = offset; from < offset + length; ) {
            int count = roomForUnits(offset + length - from);
            int start = size;
            for (int i = 0; i < count; i++) {
                CHARS.set(pending, start + i * Character.BYTES, (char) (units[from + i] & 0xff));
            }
            size += count * Character.BYTES;
            from += count;
        }
    }

    /** Adds one unit of a text whose length the caller has added. */
    public void unit(char unit) {
        makeRoomFor(Character.BYTES);
        CHARS.set(pending, size, unit);
        size += Character.BYTES;
    }

    public Digest bytes(byte[] bytes) {
        number(bytes.length).makeRoomFor(bytes.length);
        if (bytes.length > BUFFER_BYTES) {
            sha256.update(bytes);
        } else {
            System.arraycopy(bytes, 0, pending, size, bytes.length);
            size += bytes.length;
        }
        return this;
    }

    /** Returns the digest of everything added. The next value starts a new one. */
    public byte[] finish() {
        flush();
        return sha256.digest();
    }

    /** Makes room for as many of these units as the buffer holds, and returns how many that is. */
    private int roomForUnits(int wanted) {
        int count = Math.min(wanted, BUFFER_BYTES / Character.BYTES);
        makeRoomFor(count * Character.BYTES);
        return count;
    }

    private void makeRoomFor(int bytes) {
        if (bytes > BUFFER_BYTES - size) {
            flush();
        }
    }

    private void flush() {
        sha256.update(pending, 0, size);
        size = 0;
    }
}
