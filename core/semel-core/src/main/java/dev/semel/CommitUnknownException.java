package dev.semel;

/**
 * The connection was lost while transactional work was committing. Its writes and its record were kept together or not
 * at all, so a retry with the same key gives the truth.
 */
public final class CommitUnknownException extends RuntimeException {
    public CommitUnknownException(String subject, Throwable cause) {
        super(
                "The call with " + subject + " may or may not have committed. Retry with the same key to find out: "
                        + cause.getMessage(),
                cause);
    }
}
