package dev.semel;

/**
 * The connection was lost while transactional work was committing. Its writes and its record were kept together or not
 * at all, so a retry with the same key gives the truth.
 */
public final class CommitUnknownException extends RuntimeException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public CommitUnknownException(String message, Throwable cause) {
        super(message, cause);
    }
}
