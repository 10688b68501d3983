package dev.semel;

/** The key was first used with a different payload. A new request needs a new key. */
public final class KeyReusedException extends RefusedException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public KeyReusedException(String message) {
        super(Reason.KEY_REUSED, message, null);
    }
}
