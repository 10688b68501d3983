package dev.semel.store;

import org.jspecify.annotations.Nullable;

/** A store could not be opened, or one of its operations failed. The message never holds a password. */
public final class StoreException extends RuntimeException {

    /** Whether the write was applied. */
    public enum Kind {
        /** It certainly changed nothing, and cannot do so later: it was not sent, or the server refused it. */
        NOT_APPLIED,
        /** It changed nothing because the store is full or the record too large. A smaller one may fit. */
        NO_ROOM,
        /** It may have been applied, or may be applied later. Use this kind whenever you are not certain. */
        UNKNOWN
    }

    private final Kind kind;

    /** Creates a failure without a cause. */
    public StoreException(Kind kind, String message) {
        this(kind, message, null);
    }

    /** Creates a failure with a cause. */
    public StoreException(Kind kind, String message, @Nullable Throwable cause) {
        super(message, cause);
        this.kind = kind;
    }

    /** Returns whether the write was applied. */
    public Kind kind() {
        return kind;
    }
}
