package dev.semel.http.internal;

import java.util.Objects;
import java.util.Optional;

/**
 * Digests what makes two requests the same: method, path, query, media type and body.
 *
 * <p>Stored records are compared against this, so its value for a given request must never change.
 */
final class Fingerprint {
    private Fingerprint() {}

    static byte[] of(Request request, Body body) {
        Digest digest = new Digest()
                .text(request.method())
                .text(request.path())
                .text(Objects.requireNonNullElse(request.query(), ""));
        MediaType type = MediaType.of(request.headers());
        Optional<byte[]> json = type.isJson() ? JsonDigest.of(body) : Optional.empty();
        if (json.isPresent()) {
            return finish(digest, type, "json", json.get());
        }
        Optional<byte[]> parts = type.isMultipart() ? MultipartDigest.of(type, body) : Optional.empty();
        if (parts.isPresent()) {
            return finish(digest, type.withoutBoundary(), "parts", parts.get());
        }
        return finish(digest, type, "bytes", Digest.of(body));
    }

    private static byte[] finish(Digest digest, MediaType type, String comparedAs, byte[] body) {
        digest.text(type.essence()).number(type.parameters().size());
        type.parameters().forEach((name, value) -> digest.text(name).text(value));
        return digest.text(comparedAs).bytes(body).finish();
    }
}
