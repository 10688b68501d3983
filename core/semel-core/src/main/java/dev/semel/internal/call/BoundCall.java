package dev.semel.internal.call;

import dev.semel.StoreUnavailableException;
import dev.semel.internal.Sha256;
import dev.semel.internal.Text;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.Digests;
import dev.semel.internal.record.FormatException;
import dev.semel.internal.record.RecordData.Request;
import dev.semel.internal.runtime.Errors;
import dev.semel.store.RecordId;
import java.util.Objects;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A call to one operation: the id of its record, and what to store there.
 *
 * @param payload what a new record starts with, which only durable work has
 * @param hasSameInput tells a record of this very request whose fingerprint differs only because of a deploy
 */
@SuppressWarnings("ArrayRecordComponent")
public record BoundCall(
        OperationDefinition<?> operation,
        CallData call,
        RecordId id,
        Request request,
        byte[] payload,
        Predicate<DecodedRecord> hasSameInput) {
    private static final byte[] NONE = {};
    private static final byte[] EMPTY_PAYLOAD_DIGEST = Sha256.of(NONE);

    public static BoundCall of(OperationDefinition<?> operation, CallData call) {
        DecodedRecord resumed = call.resumed();
        if (resumed != null && !operation.owns(resumed)) {
            throw new IllegalArgumentException("Record " + resumed.printedId() + " does not belong to operation "
                    + Text.quote(operation.name()) + " in this namespace, so it cannot be resumed there");
        }
        RecordId id = resumed == null ? call.idIn(operation.engine().namespace(), operation.name()) : resumed.id();
        return new BoundCall(operation, call, id, requestOf(operation, call, id, resumed), NONE, record -> false);
    }

    public BoundCall withInput(byte[] firstPayload, Predicate<DecodedRecord> sameInput) {
        return new BoundCall(operation, call, id, request, firstPayload, sameInput);
    }

    /**
     * Returns the request to compare with a record: this one, in the record's scheme.
     *
     * @throws StoreUnavailableException if that scheme is later than the call's
     */
    public Request comparableTo(DecodedRecord found) {
        int scheme = found.request().scheme();
        if (scheme < 1 || scheme > call.scheme()) {
            throw Errors.storeUnavailable(FormatException.newer("has scheme " + scheme));
        }
        Request comparable = scheme == call.scheme()
                ? request
                : requestOf(operation, call.inScheme().apply(scheme), id, call.resumed());
        return !comparable.matches(found.request()) && hasSameInput.test(found)
                ? comparable.withFingerprintOf(found.request())
                : comparable;
    }

    /** Names the call in a message. */
    public String subject() {
        return operation.subject(id);
    }

    private static Request requestOf(
            OperationDefinition<?> operation, CallData call, RecordId id, @Nullable DecodedRecord resumed) {
        byte[] digest = call.credentialDigest();
        byte[] credential = digest == null ? NONE : Digests.credential(id, digest);
        return new Request(
                operation.engine().namespace(),
                operation.name(),
                Objects.requireNonNullElse(call.payloadDigest(), EMPTY_PAYLOAD_DIGEST),
                resumed == null ? credential : resumed.request().credential(),
                call.reference(),
                operation.retention(),
                operation.kind(),
                call.scheme(),
                call.tenant(),
                operation.leasing().settle(),
                operation.leasing().workTime(),
                NONE);
    }
}
