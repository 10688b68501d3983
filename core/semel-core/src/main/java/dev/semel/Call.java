package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Checks;
import dev.semel.internal.Sha256;
import dev.semel.internal.Text;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.CallData;
import dev.semel.internal.call.InheritedCaller;
import dev.semel.internal.call.OperationDefinition;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One logical request. Every retry of it is an equal call: the same key, caller, tenant, payload and credential.
 *
 * <p>Immutable: each method returns a changed copy. The caller, the payload and the credential are stored only as
 * digests.
 */
public final class Call {
    private static final int MAX_KEY_BYTES = 255;
    private static final int MAX_CALLER_BYTES = 65_536;
    private static final int MAX_REFERENCE_LENGTH = 200;
    private static final int MAX_TENANT_BYTES = 200;

    private final String key;
    private final String caller;

    /** Null means that the context gives the tenant. Empty means that there is none. */
    private final @Nullable String tenant;

    private final byte @Nullable [] fingerprint;
    private final byte @Nullable [] credential;
    private final String reference;
    private final Scheme scheme;
    private final @Nullable RecordInfo resumed;

    private record Scheme(int version, IntFunction<Call> earlier) {
        static final Scheme FIRST = new Scheme(1, version -> {
            throw new AssertionError("No scheme is earlier than the first");
        });
    }

    private Call(
            String key,
            String caller,
            @Nullable String tenant,
            byte @Nullable [] fingerprint,
            byte @Nullable [] credential,
            String reference,
            Scheme scheme,
            @Nullable RecordInfo resumed) {
        this.key = key;
        this.caller = caller;
        this.tenant = tenant;
        this.fingerprint = fingerprint;
        this.credential = credential;
        this.reference = reference;
        this.scheme = scheme;
        this.resumed = resumed;
    }

    /**
     * Creates a call with this idempotency key. Keys are compared exactly, as UTF-8 bytes.
     *
     * @throws IllegalArgumentException if the key is null, blank or longer than 255 bytes
     */
    public static Call of(@Nullable String key) {
        return new Call(
                Checks.identifier("idempotency key", key, MAX_KEY_BYTES), "", null, null, null, "", Scheme.FIRST, null);
    }

    /**
     * Sets who is calling. Each caller has separate keys, so one caller never gets another's result.
     *
     * @throws IllegalArgumentException if the caller is null, blank or longer than 65,536 bytes
     */
    public Call caller(@Nullable String caller) {
        return new Call(
                key,
                Checks.identifier("caller", caller, MAX_CALLER_BYTES),
                tenant,
                fingerprint,
                credential,
                reference,
                scheme,
                resumed);
    }

    /**
     * Sets the tenant whose data the call uses. Each tenant has separate keys. The name is stored as plain text, so
     * that a {@link CallContext} can restore it for a resolver.
     *
     * @throws IllegalArgumentException if the tenant is null, blank or longer than 200 bytes
     */
    public Call tenant(@Nullable String tenant) {
        return new Call(
                key,
                caller,
                Checks.identifier("tenant", tenant, MAX_TENANT_BYTES),
                fingerprint,
                credential,
                reference,
                scheme,
                resumed);
    }

    /** Sets the call to have no tenant, even if the {@link CallContext} has one on this thread. */
    public Call withoutTenant() {
        return new Call(key, caller, "", fingerprint, credential, reference, scheme, resumed);
    }

    /** Sets the content of the request. A call with the same key and a different payload is refused. */
    public Call payload(byte[] payload) {
        return new Call(key, caller, tenant, Sha256.of(payload), credential, reference, scheme, resumed);
    }

    /** Sets the {@linkplain #payload(byte[]) payload} to this text in UTF-8. */
    public Call payload(String payload) {
        return payload(payload.getBytes(UTF_8));
    }

    /**
     * Sets a credential that has not been verified, for code that cannot find out who the caller is. A call with the
     * same key and a different credential is refused. It may come from another person, or from the same person with a
     * refreshed token.
     */
    public Call credential(byte[] credential) {
        return new Call(key, caller, tenant, fingerprint, Sha256.of(credential), reference, scheme, resumed);
    }

    /**
     * Sets a business reference, such as an order number, for the resolver or the person who resolves a record in
     * doubt. It is stored as plain text, so do not put secrets in it.
     *
     * @throws IllegalArgumentException if it is longer than 200 characters
     */
    public Call reference(String reference) {
        Checks.within("length of a reference", reference.length(), 0, MAX_REFERENCE_LENGTH);
        return new Call(key, caller, tenant, fingerprint, credential, reference, scheme, resumed);
    }

    /**
     * Sets the version of your method for deriving the payload and the credential from a request, so that you can
     * change that method while records exist. The default is 1. Each record stores its version. If a retry finds a
     * record of an earlier version, they are compared in that version. If it finds a later version, it is told to try
     * again.
     *
     * @param earlier returns this call as the given earlier version derives it; only its payload and credential are
     *     used
     * @throws IllegalArgumentException if the version is not from 1 to 1,000
     */
    public Call scheme(int version, IntFunction<Call> earlier) {
        Scheme named = new Scheme(
                Checks.within("version of a scheme", version, 1, 1_000), Objects.requireNonNull(earlier, "earlier"));
        return new Call(key, caller, tenant, fingerprint, credential, reference, named, resumed);
    }

    /**
     * Makes this call a retry of the call that created a record, for a job that finishes the calls of other users. The
     * record's caller, tenant and credential replace those of this call, so never pass a record that a user has chosen.
     * The payload is compared as usual.
     *
     * @throws IllegalArgumentException if the record has a different key; running the call on a different operation
     *     throws it too
     */
    public Call resuming(RecordInfo record) {
        if (!record.key().equals(key)) {
            throw new IllegalArgumentException("A call with key " + Text.quote(key) + " cannot resume record "
                    + record.id() + ", which has a different key");
        }
        return new Call(key, caller, record.tenant(), fingerprint, credential, reference, scheme, record);
    }

    /** Returns the idempotency key. */
    public String key() {
        return key;
    }

    /** Binds the call to an operation. This reads the {@link CallContext}, so it must run on the calling thread. */
    BoundCall bindTo(OperationDefinition<?> operation) {
        return BoundCall.of(operation, data(operation.engine().context()));
    }

    /** Returns the call for the engine, with the context's caller and tenant where it names none of its own. */
    CallData data(@Nullable CallContext context) {
        Call known = context == null || resumed != null ? this : in(context);
        return new CallData(
                key,
                known.caller,
                Objects.requireNonNullElse(known.tenant, ""),
                fingerprint,
                credential,
                reference,
                scheme.version(),
                version -> scheme.earlier().apply(version).data(null),
                resumed == null ? null : resumed.decoded());
    }

    private Call in(CallContext context) {
        String who = caller.isEmpty() ? InheritedCaller.callerIn(context) : null;
        String where = tenant == null ? context.tenant() : null;
        Call known = who == null ? this : caller(who);
        return where == null ? known : known.tenant(where);
    }

    @Override
    public String toString() {
        return "Call " + Text.quote(key);
    }
}
