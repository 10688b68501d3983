package dev.semel.http.internal.admission;

import dev.semel.Call;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.caller.IdentifiedCall;
import dev.semel.http.internal.fingerprint.Fingerprint;
import dev.semel.http.internal.fingerprint.FingerprintV1;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.DecompressedBody;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongPredicate;
import java.util.function.Supplier;

/** Decides which requests are protected, and turns those into calls. */
public final class Admission {
    private static final Set<String> PROTECTED = Set.of("POST", "PATCH", "PUT", "DELETE");
    private static final Set<String> NOT_IDEMPOTENT = Set.of("POST", "PATCH");

    private final HttpRules rules;
    private final Fingerprint fingerprint;
    private final FingerprintV1 fingerprintV1;

    public Admission(HttpRules rules) {
        this.rules = rules;
        this.fingerprint = new Fingerprint(rules);
        this.fingerprintV1 = new FingerprintV1(rules);
    }

    /** Returns whether a key would protect this request. */
    public static boolean canProtect(Request request) {
        return PROTECTED.contains(request.method());
    }

    /**
     * Returns the request's key, or empty if the request passes through.
     *
     * @throws ProblemException if the key is invalid, or is required and missing
     */
    public Optional<String> key(Request request) {
        if (!canProtect(request)) {
            return Optional.empty();
        }
        Optional<String> key = KeyHeader.read(request.headers(), rules.keyHeader());
        if (key.isEmpty() && needsKey(request)) {
            throw Problem.KEY_MISSING.refusal("This request needs the " + rules.keyHeader()
                    + " header. Send a unique value, such as a UUID, and the same one on every retry.");
        }
        return key;
    }

    /**
     * Returns the key in the body of a request that {@linkplain #canProtect can be protected}, or empty if it passes
     * through.
     *
     * @throws ProblemException if the key is invalid, or is missing while it is required or the key header asks for
     *     protection
     */
    public Optional<String> key(Request request, Body body, BodyKey bodyKey) {
        Optional<String> key = bodyKey.read(request.headers(), body);
        if (key.isEmpty() && needsKey(request)) {
            throw Problem.KEY_MISSING.refusal("This request needs a JSON body with its key at " + bodyKey.pointer()
                    + ". Send a unique value there, and the same one on every retry.");
        }
        if (key.isEmpty() && request.headers().first(rules.keyHeader()) != null) {
            throw Problem.KEY_MISSING.refusal("The key is read from " + bodyKey.pointer()
                    + " in a JSON body here, so the "
                    + rules.keyHeader() + " header would not protect this request. Send the key in the body, or have"
                    + " the route with key-pointer limited to other methods or paths.");
        }
        return key;
    }

    private boolean needsKey(Request request) {
        return rules.requiresKey() && NOT_IDEMPOTENT.contains(request.method());
    }

    /**
     * Checks a protected body's declared size, or its size so far.
     *
     * @throws ProblemException if that is over the limit
     */
    public void checkSize(long bytes) {
        if (bytes > rules.maxRequestBytes()) {
            throw Problem.REQUEST_TOO_LARGE.refusal("A request with a key may have a body of at most "
                    + rules.maxRequestBytes() + " bytes. Nothing ran. Send a smaller one.");
        }
    }

    /**
     * Binds the call to this request. The time that this takes grows with the size of the decompressed body.
     *
     * @param reserve reserves memory for a body of this size, before a compressed one is parsed
     * @param bodyV1 gives the body as the adapter compared it in {@link FingerprintV1}
     * @throws ProblemException if there is no such room
     */
    public Call bind(IdentifiedCall call, Request request, Body body, LongPredicate reserve, Supplier<Body> bodyV1) {
        return call.withPayload(
                        fingerprint.of(request, body, reserve), () -> fingerprintV1.fingerprint(request, bodyV1.get()))
                .reference(RecordReference.of(request, rules));
    }

    /** Returns the most bytes that {@link #bind} may read, so that the caller can estimate its time. */
    public long bytesToRead(Request request, Body body) {
        return DecompressedBody.codingOf(request.headers()).isEmpty() ? body.size() : rules.maxRequestBytes();
    }
}
