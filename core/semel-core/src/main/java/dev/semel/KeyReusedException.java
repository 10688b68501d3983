package dev.semel;

/** The key is bound to a call with another payload. A new request needs a new key. */
public final class KeyReusedException extends RefusedException {
    public KeyReusedException(String subject) {
        super(
                Reason.KEY_REUSED,
                "A call with " + subject + " had another payload. Retry with that payload, or use a new key for a new"
                        + " request",
                null);
    }
}
