package dev.semel;

/** The key is bound to a call with another credential. That call may have been carried out. */
public final class CredentialChangedException extends RefusedException {
    public CredentialChangedException(String subject) {
        super(
                Reason.CREDENTIAL_CHANGED,
                "A call with " + subject + " had another credential, and may have been carried out. Find out whether it"
                        + " was before using a new key",
                null);
    }
}
