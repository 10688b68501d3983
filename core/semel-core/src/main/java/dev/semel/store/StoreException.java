package dev.semel.store;

import org.jspecify.annotations.Nullable;

/** A store could not be opened, or one of its operations failed. The message never holds a password. */
public final class StoreException extends RuntimeException {

    /** What became of the write. */
    public enum Kind {
        /** It provably changed nothing and never will: it was not sent, or the server refused it. */
        NOT_APPLIED,
        /** It changed nothing because the store is full or the record too large. A smaller one may fit. */
        NO_ROOM,
        /** It may have been applied, or may yet be. The right kind whenever there is any doubt. */
        UNKNOWN
    }

    private final Kind kind;

    /** A failure with no underlying exception. */
    public StoreException(Kind kind, String message) {
        this(kind, message, null);
    }

    /** A failure caused by another. */
    public StoreException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** What became of the write. */
    public Kind kind() {
        return kind;
    }
}
