package dev.semel.http.internal;

import dev.semel.Call;
import dev.semel.http.HttpRules;
import java.util.Optional;
import java.util.Set;

/** Decides which requests are protected, and turns those into calls. */
public final class Admission {
    private static final Set<String> PROTECTED = Set.of("POST", "PATCH", "PUT", "DELETE");
    private static final Set<String> NOT_IDEMPOTENT = Set.of("POST", "PATCH");
    private static final int MAX_REFERENCE_LENGTH = 200;

    private final HttpRules rules;

    /** Admits requests by these rules. */
    public Admission(HttpRules rules) {
        this.rules = rules;
    }

    /**
     * The request's key, or empty if the request passes through.
     *
     * @throws Refusal if the key is invalid, or is required and missing
     */
    public Optional<String> key(Request request) {
        if (!PROTECTED.contains(request.method())) {
            return Optional.empty();
        }
        Optional<String> key = KeyHeader.read(request.headers(), rules.keyHeader());
        if (key.isEmpty() && rules.requiresKey() && NOT_IDEMPOTENT.contains(request.method())) {
            throw Problem.KEY_MISSING.refusal("This request needs the " + rules.keyHeader()
                    + " header. Send a unique value, such as a UUID, and the same one on every retry.");
        }
        return key;
    }

    /**
     * Checks a protected body's declared size, or its size so far.
     *
     * @throws Refusal if that is over the limit
     */
    public void checkSize(long bytes) {
        if (bytes > rules.maxRequestBytes()) {
            throw Problem.REQUEST_TOO_LARGE.refusal("A request with a key may have a body of at most "
                    + rules.maxRequestBytes() + " bytes. Nothing ran. Send a smaller one.");
        }
    }

    /** Binds the call to this request. It takes time in proportion to the body's size. */
    public static Call bind(Call call, Request request, Body body) {
        String line = request.toString();
        return call.payload(Fingerprint.of(request, body))
                .reference(line.substring(0, Math.min(line.length(), MAX_REFERENCE_LENGTH)));
    }
}
