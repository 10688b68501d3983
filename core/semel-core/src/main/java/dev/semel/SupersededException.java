package dev.semel;

/**
 * An outside step ran, but by the time that it ended, its record had been resolved or taken over, so its result was not
 * recorded. The effect may have happened twice, or happen again on a retry: see {@link Listener#conflict}.
 */
public final class SupersededException extends RuntimeException {
    public SupersededException(String subject, String step) {
        super(step + " of the call with " + subject + " ran, but its attempt had been superseded, so it was not"
                + " recorded. Check the downstream before retrying");
    }
}
