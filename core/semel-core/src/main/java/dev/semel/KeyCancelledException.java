package dev.semel;

/** The key was cancelled before any work began, so nothing has run or will run under it. Use a new key to try again. */
public final class KeyCancelledException extends RefusedException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public KeyCancelledException(String message) {
        super(Reason.KEY_CANCELLED, message, null);
    }
}
