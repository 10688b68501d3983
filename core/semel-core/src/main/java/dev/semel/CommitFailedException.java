package dev.semel;

/** Transactional work ran, but neither its writes nor its record were kept. A retry runs it afresh. */
public final class CommitFailedException extends RuntimeException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public CommitFailedException(String message, Throwable cause) {
        super(message, cause);
    }
}
