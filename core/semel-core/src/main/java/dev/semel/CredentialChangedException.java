package dev.semel;

/** The key was first used with a different credential. That first call may have taken effect. */
public final class CredentialChangedException extends RefusedException {
    /** Creates the exception. Semel throws it, and your tests can too. */
    public CredentialChangedException(String message) {
        super(Reason.CREDENTIAL_CHANGED, message, null);
    }
}
