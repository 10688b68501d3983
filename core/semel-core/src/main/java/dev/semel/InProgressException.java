package dev.semel;

/** Another call with this key is running. Retry later with the same key, or let the operation wait for it. */
public final class InProgressException extends RefusedException {
    public InProgressException(String subject) {
        super(Reason.IN_PROGRESS, "A call with " + subject + " is in progress. Retry later with the same key", null);
    }
}
