package dev.semel.http.internal.fingerprint;

import static dev.semel.http.internal.fingerprint.Fingerprint.add;
import static dev.semel.http.internal.fingerprint.Fingerprint.addHeaders;
import static dev.semel.http.internal.fingerprint.Fingerprint.addIfRead;
import static dev.semel.http.internal.fingerprint.Fingerprint.inDigestOrder;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.Request;
import java.util.Objects;

/** The fingerprint of scheme 1, which release 0.1.0 stored. Retries of its records need it, so it must never change. */
public record FingerprintV1(HttpRules rules) {
    public byte[] fingerprint(Request request, Body body) {
        Digest digest = new Digest()
                .text(request.method())
                .text(request.path())
                .text(rules.comparesQuery() ? Objects.requireNonNullElse(request.query(), "") : "");
        if (rules.comparesBody()) {
            addBody(digest, MediaType.of(request.headers()), body);
        }
        addHeaders(digest, inDigestOrder(rules.fingerprintHeaders().stream()), request.headers());
        return digest.finish();
    }

    private void addBody(Digest digest, MediaType type, Body body) {
        if (type.isJson()
                && addIfRead(digest, type, "json", JsonDigest.of(body, IgnoredMembers.at(rules.ignoredMembers())))) {
            return;
        }
        if (type.isMultipart() && addIfRead(digest, type.withoutBoundary(), "parts", MultipartDigest.of(type, body))) {
            return;
        }
        add(digest, type, "bytes", Digest.of(body));
    }
}
