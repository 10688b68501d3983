package dev.semel.http.internal.caller;

import dev.semel.Call;
import dev.semel.http.internal.fingerprint.FingerprintV1;
import java.util.function.Supplier;

/**
 * A call that has its key, caller and credential, but no payload yet.
 *
 * @param caller the call's caller, or the empty string
 * @param first gives the same call with the credential of the {@link FingerprintV1}
 */
public record IdentifiedCall(Call current, String caller, Supplier<Call> first) {
    /** The version of the way in which credentials and fingerprints are derived. */
    private static final int SCHEME = 2;

    /** A call that has no credential in any scheme, and is never followed through a redirect. */
    public static IdentifiedCall of(Call call) {
        return new IdentifiedCall(call, "", () -> call);
    }

    /** The call by which to ask for a status. */
    public Call call() {
        return current.scheme(SCHEME, version -> first.get());
    }

    /** The call by which to run a request. */
    public Call withPayload(byte[] fingerprint, Supplier<byte[]> firstFingerprint) {
        return current.payload(fingerprint)
                .scheme(SCHEME, version -> first.get().payload(firstFingerprint.get()));
    }
}
