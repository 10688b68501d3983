package dev.semel;

/**
 * An earlier attempt may or may not have had its effect, and the record has not been resolved yet. Do not start again
 * with a new key. Retry with the same key after the record is resolved.
 */
public final class InDoubtException extends RefusedException {
    private final String recordId;

    /** Creates the exception. Semel throws it, and your tests can too. */
    public InDoubtException(String message, String recordId) {
        super(Reason.IN_DOUBT, message, null);
        this.recordId = recordId;
    }

    /**
     * Returns the id with which {@link Records} finds and resolves the record. If the store did not confirm a {@linkplain
     * DurableOperation durable} call, no attempt is in doubt, and the id serves only {@link Records#find(String)}: that
     * gives the record, with the id of its present attempt, if the call was accepted.
     */
    public String recordId() {
        return recordId;
    }
}
