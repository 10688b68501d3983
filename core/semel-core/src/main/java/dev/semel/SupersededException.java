package dev.semel;

/**
 * An outside step ran, but by the time that it ended, its record had been resolved or taken over, so its result was not
 * recorded. The effect may have happened twice, or happen again on a retry: see {@link Listener#conflict}.
 */
public final class SupersededException extends RuntimeException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public SupersededException(String message) {
        super(message);
    }
}
