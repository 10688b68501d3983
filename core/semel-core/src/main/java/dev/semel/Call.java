package dev.semel;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Checks;
import dev.semel.internal.Sha256;
import dev.semel.internal.Text;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.CallData;
import dev.semel.internal.call.OperationDefinition;
import java.util.Objects;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One logical request. Every retry of it is an equal call: the same key, caller, tenant, payload and credential.
 *
 * <p>Immutable: each method returns a changed copy. Of the caller, the payload and the credential, only digests are
 * stored.
 */
public final class Call {
    private static final int MAX_KEY_BYTES = 255;
    private static final int MAX_CALLER_BYTES = 65_536;
    private static final int MAX_REFERENCE_LENGTH = 200;
    private static final int MAX_TENANT_BYTES = 200;

    private final String key;
    private final String caller;

    /** Null leaves the tenant to the context, and empty means that there is none. */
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
     * A call with this idempotency key. Keys are compared exactly, as UTF-8 bytes.
     *
     * @throws IllegalArgumentException if the key is null, blank or longer than 255 bytes
     */
    public static Call of(@Nullable String key) {
        return new Call(
                Checks.identifier("idempotency key", key, MAX_KEY_BYTES), "", null, null, null, "", Scheme.FIRST, null);
    }

    /**
     * Says who is calling. Each caller has keys of their own, so one never gets another's result.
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
     * Says whose data the call is about. Each tenant has keys of its own. The name is stored as it is, so that a {@link
     * CallContext} can restore it for a resolver.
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

    /** Says that the call belongs to no tenant, whichever one the {@link CallContext} has on this thread. */
    public Call withoutTenant() {
        return new Call(key, caller, "", fingerprint, credential, reference, scheme, resumed);
    }

    /** Binds the key to what is being asked for. The same key with another payload is refused. */
    public Call payload(byte[] payload) {
        return new Call(key, caller, tenant, Sha256.of(payload), credential, reference, scheme, resumed);
    }

    /** The same as {@link #payload(byte[])} with the text in UTF-8. */
    public Call payload(String payload) {
        return payload(payload.getBytes(UTF_8));
    }

    /**
     * Binds the key to a credential that has not been checked, for code that cannot tell who the caller is. The same
     * key with another credential is refused: it might be another person, or the same one with a refreshed token.
     */
    public Call credential(byte[] credential) {
        return new Call(key, caller, tenant, fingerprint, Sha256.of(credential), reference, scheme, resumed);
    }

    /**
     * Adds a business reference, such as an order number, for the resolver or the person who settles a doubt. It is
     * stored as it is, so keep secrets out of it.
     *
     * @throws IllegalArgumentException if it is longer than 200 characters
     */
    public Call reference(String reference) {
        Checks.within("length of a reference", reference.length(), 0, MAX_REFERENCE_LENGTH);
        return new Call(key, caller, tenant, fingerprint, credential, reference, scheme, resumed);
    }

    /**
     * Names the version of the way in which the payload and the credential are derived from a request, so that it can
     * change while records are kept. The default is 1. A record stores its version. A retry that finds an earlier one
     * is compared in that version, and one that finds a later version is told to try again.
     *
     * @param earlier gives this call as an earlier version derived it; only its payload and credential are used
     * @throws IllegalArgumentException if the version is not from 1 to 1,000
     */
    public Call scheme(int version, IntFunction<Call> earlier) {
        Scheme named = new Scheme(
                Checks.within("version of a scheme", version, 1, 1_000), Objects.requireNonNull(earlier, "earlier"));
        return new Call(key, caller, tenant, fingerprint, credential, reference, named, resumed);
    }

    /**
     * Makes this a retry of the call that made a record, for a job that finishes other people's calls. The record's
     * caller, tenant and credential take the place of this call's, so never pass a record that a user has named. The
     * payload is compared as usual.
     *
     * @throws IllegalArgumentException if the record has another key. Running it on another operation throws the same.
     */
    public Call resuming(RecordInfo record) {
        if (!record.key().equals(key)) {
            throw new IllegalArgumentException("A call with key " + Text.quote(key) + " cannot resume record "
                    + record.id() + ", which has another");
        }
        return new Call(key, caller, record.tenant(), fingerprint, credential, reference, scheme, record);
    }

    /** The idempotency key. */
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
        String who = caller.isEmpty() ? context.caller() : null;
        String where = tenant == null ? context.tenant() : null;
        Call known = who == null ? this : caller(who);
        return where == null ? known : known.tenant(where);
    }

    @Override
    public String toString() {
        return "Call " + Text.quote(key);
    }
}
