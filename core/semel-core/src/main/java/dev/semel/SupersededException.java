package dev.semel;

/**
 * An outside step ran, but its record was resolved or taken over before the step ended, so its result was not stored.
 * The effect may have happened twice, or may happen again on a retry. See {@link Listener#conflict}.
 */
public final class SupersededException extends RuntimeException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public SupersededException(String message) {
        super(message);
    }
}
