package dev.semel.http.internal;

import dev.semel.http.HttpRules;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;

/**
 * Digests what makes two requests the same: by default the method, path, query, media type and body.
 *
 * <p>Stored records are compared against this, so its value for a given request and rules must never change.
 */
final class Fingerprint {
    private final HttpRules rules;
    private final Ignored ignored;
    private final List<String> headerNames;

    Fingerprint(HttpRules rules) {
        this.rules = rules;
        this.ignored = Ignored.at(rules.ignoredMembers());
        this.headerNames = rules.fingerprintHeaders().stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .sorted()
                .toList();
    }

    byte[] of(Request request, Body body) {
        Digest digest = new Digest()
                .text(request.method())
                .text(request.path())
                .text(rules.comparesQuery() ? Objects.requireNonNullElse(request.query(), "") : "");
        if (rules.comparesBody()) {
            addContent(digest, MediaType.of(request.headers()), body);
        }
        for (String name : headerNames) {
            List<String> values = request.headers().all(name);
            if (!values.isEmpty()) {
                digest.text(name).text(String.join(", ", values));
            }
        }
        return digest.finish();
    }

    private void addContent(Digest digest, MediaType type, Body body) {
        Optional<byte[]> json = type.isJson() ? JsonDigest.of(body, ignored) : Optional.empty();
        Optional<byte[]> parts =
                json.isEmpty() && type.isMultipart() ? MultipartDigest.of(type, body) : Optional.empty();
        if (json.isPresent()) {
            add(digest, type, "json", json.get());
        } else if (parts.isPresent()) {
            add(digest, type.withoutBoundary(), "parts", parts.get());
        } else {
            add(digest, type, "bytes", Digest.of(body));
        }
    }

    private static void add(Digest digest, MediaType type, String comparedAs, byte[] body) {
        digest.text(type.essence()).number(type.parameters().size());
        type.parameters().forEach((name, value) -> digest.text(name).text(value));
        digest.text(comparedAs).bytes(body);
    }
}
