package dev.semel.store;

import java.util.Arrays;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * The identity of a record: a 16-byte digest of namespace, operation and caller, followed by the key's UTF-8 bytes.
 * Stores compare it as bytes, so that no collation merges two keys.
 */
public final class RecordId implements Comparable<RecordId> {
    /** The length of the digest that every id starts with. */
    public static final int DIGEST_BYTES = 16;

    /** The length of the longest id. */
    public static final int MAX_BYTES = DIGEST_BYTES + 255;

    private final byte[] bytes;
    private final int hash;

    private RecordId(byte[] bytes) {
        this.bytes = bytes;
        this.hash = Arrays.hashCode(bytes);
    }

    /**
     * Returns the id with these bytes.
     *
     * @throws IllegalArgumentException unless there are 17 to {@value #MAX_BYTES} of them
     */
    public static RecordId of(byte[] bytes) {
        if (bytes.length <= DIGEST_BYTES || bytes.length > MAX_BYTES) {
            throw new IllegalArgumentException("A record id has 17 to " + MAX_BYTES + " bytes, not " + bytes.length);
        }
        return new RecordId(bytes.clone());
    }

    /** Returns a copy of the bytes. */
    public byte[] bytes() {
        return bytes.clone();
    }

    /** Orders ids as unsigned bytes, as a binary index does. */
    @Override
    public int compareTo(RecordId other) {
        return Arrays.compareUnsigned(bytes, other.bytes);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordId id && Arrays.equals(bytes, id.bytes);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    /** Returns the bytes in hexadecimal. */
    @Override
    public String toString() {
        return HexFormat.of().formatHex(bytes);
    }
}
