package dev.semel.http.internal.fingerprint;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.caller.KnownHeaders;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.ByteSource;
import dev.semel.http.internal.message.DecompressedBody;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongPredicate;
import java.util.stream.Stream;

/**
 * Digests what makes two requests the same: by default the method, path, query, media type and body, each normalized.
 * Anything that cannot be parsed with certainty is compared byte for byte.
 *
 * <p>Stored records are compared against this, so its value for a given request and rules changes only with a new
 * scheme.
 */
public final class Fingerprint {
    private final HttpRules rules;
    private final IgnoredMembers ignored;
    private final List<String> headerNames;

    public Fingerprint(HttpRules rules) {
        this.rules = rules;
        this.ignored = IgnoredMembers.at(rules.ignoredMembers());
        List<String> builtIn = rules.comparesBody() ? KnownHeaders.REQUEST_HEADERS : List.of();
        this.headerNames = inDigestOrder(Stream.concat(builtIn.stream(), rules.fingerprintHeaders().stream()));
    }

    /**
     * Returns the digest.
     *
     * @param reserve reserves memory for a body of this size, before a compressed one is parsed
     * @throws ProblemException if there is no such room
     */
    public byte[] of(Request request, Body body, LongPredicate reserve) {
        NormalizedTarget target = NormalizedTarget.of(request.path(), rules.comparesQuery() ? request.query() : null);
        Digest digest = new Digest().text(request.method()).text(target.path()).text(target.query());
        if (rules.comparesBody()) {
            try {
                addBody(digest, request.headers(), body, reserve);
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
        addHeaders(digest, headerNames, request.headers());
        return digest.finish();
    }

    private void addBody(Digest digest, Headers headers, Body body, LongPredicate reserve) throws IOException {
        String coding = body.size() == 0 ? "" : DecompressedBody.codingOf(headers);
        if (coding.isEmpty()) {
            addContent(digest, headers, body);
            return;
        }
        Optional<DecompressedBody> unpacked = DecompressedBody.of(body, coding, rules.maxRequestBytes());
        if (unpacked.isEmpty()) {
            add(digest, MediaType.of(headers), "bytes in " + coding, Digest.of(body));
            return;
        }
        try (DecompressedBody content = unpacked.get()) {
            if (!reserve.test(content.size())) {
                throw ProblemException.overloaded();
            }
            addContent(digest, headers, content);
        }
    }

    private void addContent(Digest digest, Headers headers, ByteSource content) throws IOException {
        MediaType type = MediaType.of(content.size() == 0 ? Headers.NONE : headers);
        if (type.isJson() && addIfRead(digest, type, "json", JsonDigest.of(content, ignored))) {
            return;
        }
        if (type.isMultipart()
                && addIfRead(digest, type.withoutBoundary(), "parts", MultipartDigest.byName(type, content))) {
            return;
        }
        if (type.isForm() && addIfRead(digest, type, "fields", FormDigest.ofBody(content))) {
            return;
        }
        add(digest, type, "bytes", content instanceof Body body ? Digest.of(body) : Digest.of(content.open()));
    }

    // Scheme 1 uses the methods below too, so what they add must never change.

    static List<String> inDigestOrder(Stream<String> headerNames) {
        return headerNames
                .map(name -> name.toLowerCase(Locale.ROOT))
                .distinct()
                .sorted()
                .toList();
    }

    static void addHeaders(Digest digest, List<String> names, Headers headers) {
        for (String name : names) {
            if (headers.first(name) != null) {
                digest.text(name).text(String.join(", ", headers.all(name)));
            }
        }
    }

    static boolean addIfRead(Digest digest, MediaType type, String comparedAs, Optional<byte[]> body) {
        body.ifPresent(read -> add(digest, type, comparedAs, read));
        return body.isPresent();
    }

    static void add(Digest digest, MediaType type, String comparedAs, byte[] body) {
        digest.text(type.essence()).number(type.parameters().size());
        type.parameters().forEach((name, value) -> digest.text(name).text(value));
        digest.text(comparedAs).bytes(body);
    }
}
