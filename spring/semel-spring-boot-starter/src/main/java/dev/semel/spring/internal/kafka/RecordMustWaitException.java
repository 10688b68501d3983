package dev.semel.spring.internal.kafka;

/** A record is valid, but cannot be handled yet. It must be neither skipped nor dead-lettered. */
public final class RecordMustWaitException extends RuntimeException {
    /** The cause is what the record waits for. */
    public RecordMustWaitException(Throwable cause) {
        super("The record has to wait: " + cause, cause);
    }
}
