package dev.semel;

/**
 * An earlier attempt may or may not have had its effect, and nothing has settled which. Do not start again under a new
 * key: retry with this one once the record is resolved.
 */
public final class InDoubtException extends RefusedException {
    private final String recordId;

    /** Creates the exception. Semel throws it; a test may make one. */
    public InDoubtException(String message, String recordId) {
        super(Reason.IN_DOUBT, message, null);
        this.recordId = recordId;
    }

    /** The id under which {@link Records} finds and resolves the record. */
    public String recordId() {
        return recordId;
    }
}
