package dev.semel;

/** Transactional work ran, but neither its writes nor its record were kept. A retry runs it again. */
public final class CommitFailedException extends RuntimeException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public CommitFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
