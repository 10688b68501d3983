package dev.semel.http.internal.caller;

import dev.semel.Call;
import java.util.function.Supplier;

/**
 * A call that has its key, caller and credential, but no payload yet.
 *
 * @param caller the call's caller, or the empty string
 * @param inSchemeV1 gives the same call with the credential of the {@link CredentialV1}
 */
public record IdentifiedCall(Call current, String caller, Supplier<Call> inSchemeV1) {
    /** The version of the way in which credentials and fingerprints are derived. */
    private static final int SCHEME = 2;

    /** Returns a call that has no credential in any scheme, and is never followed through a redirect. */
    public static IdentifiedCall of(Call call) {
        return new IdentifiedCall(call, "", () -> call);
    }

    /** Returns the call for a control request, which has no payload. */
    public Call call() {
        return current.scheme(SCHEME, version -> inSchemeV1.get());
    }

    /** Returns the call that runs the request. */
    public Call withPayload(byte[] fingerprint, Supplier<byte[]> fingerprintV1) {
        return current.payload(fingerprint)
                .scheme(SCHEME, version -> inSchemeV1.get().payload(fingerprintV1.get()));
    }
}
