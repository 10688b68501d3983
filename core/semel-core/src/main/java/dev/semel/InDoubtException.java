package dev.semel;

import dev.semel.internal.Text;

/**
 * An earlier attempt may or may not have had its effect, and nothing has settled which. Do not start again under a new
 * key: retry with this one once the record is resolved.
 */
public final class InDoubtException extends RefusedException {
    private final String recordId;

    public InDoubtException(String subject, RecordInfo record) {
        super(Reason.IN_DOUBT, describe(subject, record), null);
        this.recordId = record.id();
    }

    /** The id under which {@link Records} finds and resolves the record. */
    public String recordId() {
        return recordId;
    }

    private static String describe(String subject, RecordInfo record) {
        String cause = record.cause().orElse("it stopped");

        return "The outcome of the call with " + subject + " is unknown"
                + record.step().map(step -> " at step " + Text.quote(step)).orElse("")
                + ": " + Text.escape(cause) + ". Retry with the same key once record " + record.id()
                + " is resolved";
    }
}
