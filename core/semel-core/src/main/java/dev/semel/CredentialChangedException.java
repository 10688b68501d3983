package dev.semel;

/** The key is bound to a call with another credential. That call may have been carried out. */
public final class CredentialChangedException extends RefusedException {
    /** Creates the exception. Semel throws it; a test may make one. */
    public CredentialChangedException(String message) {
        super(Reason.CREDENTIAL_CHANGED, message, null);
    }
}
