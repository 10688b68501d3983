package dev.semel;

/** Transactional work ran, but neither its writes nor its record were kept. A retry runs it afresh. */
public final class CommitFailedException extends RuntimeException {
    public CommitFailedException(String subject, Throwable cause) {
        super("The call with " + subject + " was rolled back: " + cause.getMessage(), cause);
    }
}
