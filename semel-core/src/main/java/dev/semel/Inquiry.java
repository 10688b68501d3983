package dev.semel;

/** What a {@link Resolver} has to go on. It may be asked long after the call, and on another node. */
public final class Inquiry {
    private final RecordInfo record;

    Inquiry(RecordInfo record) {
        this.record = record;
    }

    /** The call's idempotency key. */
    public String key() {
        return record.key();
    }

    /** What {@link Attempt#downstreamKey()} gave the attempt in doubt. */
    public String downstreamKey() {
        return record.downstreamKey();
    }

    /** The call's {@link Call#reference business reference}, or the empty string. */
    public String reference() {
        return record.reference();
    }

    @Override
    public String toString() {
        return "Inquiry about " + record.id();
    }
}
