package dev.semel;

import dev.semel.internal.Text;
import java.util.Objects;

/** What a {@link Resolver} has to go on. It may be asked long after the call, and on another node. */
public final class Inquiry {
    private final String key;
    private final String downstreamKey;
    private final String reference;
    private final String tenant;

    private Inquiry(String key, String downstreamKey, String reference, String tenant) {
        this.tenant = tenant;
        this.key = Objects.requireNonNull(key, "key");
        this.downstreamKey = Objects.requireNonNull(downstreamKey, "downstreamKey");
        this.reference = Objects.requireNonNull(reference, "reference");
    }

    /** An inquiry, for calling a resolver yourself, as in a test. */
    public static Inquiry of(String key, String downstreamKey, String reference) {
        return new Inquiry(key, downstreamKey, reference, "");
    }

    static Inquiry about(RecordInfo record) {
        return new Inquiry(record.key(), record.downstreamKey(), record.reference(), record.tenant());
    }

    /** The call's idempotency key. */
    public String key() {
        return key;
    }

    /** What {@link Attempt#downstreamKey()} gave the attempt in doubt. */
    public String downstreamKey() {
        return downstreamKey;
    }

    /** The call's {@link Call#reference business reference}, or the empty string. */
    public String reference() {
        return reference;
    }

    /** The call's {@link Call#tenant tenant}, or the empty string. A {@link CallContext} has restored it already. */
    public String tenant() {
        return tenant;
    }

    @Override
    public String toString() {
        return "Inquiry about key " + Text.quote(key);
    }
}
