package dev.semel;

import dev.semel.internal.Text;
import java.util.Objects;

/**
 * The facts that a {@link Resolver} receives about a call. The resolver may run long after the call, and on another
 * node.
 */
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

    /** Creates an inquiry, so that you can call a resolver yourself, for example in a test. */
    public static Inquiry of(String key, String downstreamKey, String reference) {
        return new Inquiry(key, downstreamKey, reference, "");
    }

    static Inquiry about(RecordInfo record) {
        return new Inquiry(record.key(), record.downstreamKey(), record.reference(), record.tenant());
    }

    /** Returns the call's idempotency key. */
    public String key() {
        return key;
    }

    /** Returns the {@link Attempt#downstreamKey()} of the attempt that is in doubt. */
    public String downstreamKey() {
        return downstreamKey;
    }

    /** Returns the call's {@link Call#reference business reference}, or the empty string. */
    public String reference() {
        return reference;
    }

    /**
     * Returns the call's {@link Call#tenant tenant}, or the empty string. If there is a {@link CallContext}, this is
     * already its current tenant.
     */
    public String tenant() {
        return tenant;
    }

    @Override
    public String toString() {
        return "Inquiry about key " + Text.quote(key);
    }
}
