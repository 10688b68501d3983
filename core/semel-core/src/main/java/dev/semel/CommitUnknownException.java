package dev.semel;

/**
 * The connection was lost while transactional work was committing. Either both its writes and its record were kept, or
 * neither was. Retry with the same key: the retry returns the stored result, or runs the work.
 */
public final class CommitUnknownException extends RuntimeException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public CommitUnknownException(String message, Throwable cause) {
        super(message, cause);
    }
}
