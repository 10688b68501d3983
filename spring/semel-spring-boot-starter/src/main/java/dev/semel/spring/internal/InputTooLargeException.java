package dev.semel.spring.internal;

/** The arguments of a durable method are over the limit, and nothing ran. In a web request that is the client's fault. */
public final class InputTooLargeException extends IllegalArgumentException {
    public InputTooLargeException(String message) {
        super(message);
    }
}
