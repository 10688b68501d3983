package dev.semel.internal.call;

import dev.semel.Call;
import dev.semel.CallContext;
import dev.semel.RecordInfo;
import dev.semel.StoreUnavailableException;
import dev.semel.internal.Text;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.FormatException;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.store.RecordId;
import org.jspecify.annotations.Nullable;

/** A call to one operation, with its caller and tenant known: the id of its record, and the request to store there. */
public record BoundCall(OperationDefinition<?> operation, Call call, RecordId id, Request request) {
    private static final byte[] NONE = {};

    /** Binds a call. This reads the {@link CallContext}, so it must run on the calling thread. */
    public static BoundCall of(OperationDefinition<?> operation, Call given) {
        RecordInfo resumed = given.resumed();
        if (resumed != null) {
            if (!operation.owns(resumed)) {
                throw new IllegalArgumentException("Record " + resumed.id() + " is not one of operation "
                        + Text.quote(operation.name()) + " in this namespace, so it cannot be resumed there");
            }
            RecordId id = resumed.entry().id();
            return new BoundCall(operation, given, id, requestOf(operation, given, id, resumed));
        }
        Call call = operation.semel().identify(given);
        RecordId id = operation.semel().idOf(operation.name(), call);
        return new BoundCall(operation, call, id, requestOf(operation, call, id, null));
    }

    /**
     * The request to compare with a record: this one, in the record's scheme.
     *
     * @throws StoreUnavailableException if that scheme is later than the call's
     */
    public Request comparableTo(DecodedRecord found) {
        int scheme = found.contents().request().scheme();
        try {
            return scheme == call.schemeVersion()
                    ? request
                    : requestOf(operation, call.inScheme(scheme), id, call.resumed());
        } catch (FormatException e) {
            throw StoreUnavailableException.of(e);
        }
    }

    /** Names the call in a message. */
    public String subject() {
        return operation.subject(call.key());
    }

    private static Request requestOf(
            OperationDefinition<?> operation, Call call, RecordId id, @Nullable RecordInfo resumed) {
        byte[] digest = call.credentialDigest();
        byte[] credential = digest == null ? NONE : Digests.credential(id, digest);
        return new Request(
                operation.semel().namespace(),
                operation.name(),
                call.fingerprint(),
                resumed == null
                        ? credential
                        : resumed.entry().contents().request().credential(),
                call.referenceText(),
                operation.retention(),
                operation.kind(),
                call.schemeVersion(),
                call.tenantName(),
                operation.settle(),
                operation.workTime(),
                NONE);
    }
}
