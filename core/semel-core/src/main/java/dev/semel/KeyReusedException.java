package dev.semel;

/** The key is bound to a call with another payload. A new request needs a new key. */
public final class KeyReusedException extends RefusedException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public KeyReusedException(String message) {
        super(Reason.KEY_REUSED, message, null);
    }
}
