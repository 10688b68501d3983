package dev.semel.internal.call;

import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.store.RecordId;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A {@link dev.semel.Call} as the engine reads it, with its caller and tenant known.
 *
 * @param caller empty if there is none, as is the tenant
 * @param payloadDigest null if the call has no payload
 * @param inScheme gives the call as an earlier scheme derived its payload and credential
 * @param resumed the record that the call resumes for another caller, or null
 */
@SuppressWarnings("ArrayRecordComponent")
public record CallData(
        String key,
        String caller,
        String tenant,
        byte @Nullable [] payloadDigest,
        byte @Nullable [] credentialDigest,
        String reference,
        int scheme,
        IntFunction<CallData> inScheme,
        @Nullable DecodedRecord resumed) {

    public CallData withPayloadDigest(byte[] digest) {
        return new CallData(
                key,
                caller,
                tenant,
                digest,
                credentialDigest,
                reference,
                scheme,
                earlier -> inScheme.apply(earlier).withPayloadDigest(digest),
                resumed);
    }

    public RecordId idIn(String namespace, String operation) {
        return Digests.recordId(namespace, operation, caller, tenant, key);
    }
}
