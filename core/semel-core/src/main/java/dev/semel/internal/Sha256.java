package dev.semel.internal;

import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The JDK's SHA-256, without a checked exception. */
public final class Sha256 {
    /** Copying this is faster than a search through the security providers. It is never used itself. */
    private static final MessageDigest EMPTY = lookUp();

    private Sha256() {}

    /** Returns the 32-byte digest of the bytes. */
    public static byte[] of(byte[] bytes) {
        return newDigest().digest(bytes);
    }

    /** Returns an empty digest, for input that comes in parts. */
    public static MessageDigest newDigest() {
        try {
            return EMPTY instanceof Cloneable ? (MessageDigest) EMPTY.clone() : lookUp();
        } catch (CloneNotSupportedException e) {
            return lookUp();
        }
    }

    private static MessageDigest lookUp() {
        try {
            return MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("This Java runtime does not have SHA-256", e);
        }
    }
}
