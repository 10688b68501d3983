package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;

/** Writes the fields of a stored format. {@link ByteReader} reads them. */
final class ByteWriter {
    private final ByteArrayOutputStream out = new ByteArrayOutputStream(128);

    /** Unsigned LEB128: seven bits a byte, lowest first. */
    ByteWriter number(long value) {
        long rest = value;
        while ((rest & ~0x7FL) != 0) {
            out.write((int) (rest & 0x7F) | 0x80);
            rest >>>= 7;
        }
        out.write((int) rest);
        return this;
    }

    /** The length, then the bytes. */
    ByteWriter bytes(byte[] value) {
        number(value.length);
        out.writeBytes(value);
        return this;
    }

    ByteWriter text(String value) {
        return bytes(value.getBytes(UTF_8));
    }

    byte[] toBytes() {
        return out.toByteArray();
    }
}
