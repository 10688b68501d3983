package dev.semel.spring.internal.kafka;

/** A record cannot be handled yet, through no fault of its own. It must be neither skipped nor dead-lettered. */
public final class RecordMustWaitException extends RuntimeException {
    /** The cause is what the record waits for. */
    public RecordMustWaitException(Throwable cause) {
        super("The record has to wait: " + cause, cause);
    }
}
