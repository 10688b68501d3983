package dev.semel.http.internal.fingerprint;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.caller.Credential;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.Request;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;

/**
 * The credential and the fingerprint as scheme 1, that of release 0.1.0, derives them. A retry that finds such a record is compared
 * this way, so neither value may ever change.
 */
public final class FingerprintV1 {
    private final HttpRules rules;

    public FingerprintV1(HttpRules rules) {
        this.rules = rules;
    }

    public byte[] credential(Headers headers) {
        Digest digest = new Digest();
        if (!add(digest, inDigestOrder(rules.credentialHeaders()), headers)) {
            add(digest, inDigestOrder(rules.fallbackCredentialHeaders()), headers);
        }
        return digest.finish();
    }

    public byte[] fingerprint(Request request, Body body) {
        Digest digest = new Digest()
                .text(request.method())
                .text(request.path())
                .text(rules.comparesQuery() ? Objects.requireNonNullElse(request.query(), "") : "");
        if (rules.comparesBody()) {
            addContent(digest, MediaType.of(request.headers()), body);
        }
        for (String name : new LinkedHashSet<>(inDigestOrder(rules.fingerprintHeaders()))) {
            List<String> values = request.headers().all(name);
            if (!values.isEmpty()) {
                digest.text(name).text(String.join(", ", values));
            }
        }
        return digest.finish();
    }

    private void addContent(Digest digest, MediaType type, Body body) {
        Optional<byte[]> json =
                type.isJson() ? JsonDigest.of(body, IgnoredMembers.at(rules.ignoredMembers())) : Optional.empty();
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

    private static List<String> inDigestOrder(List<String> names) {
        return names.stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .sorted()
                .toList();
    }

    /** False if there was nothing to add. */
    private static boolean add(Digest digest, List<String> names, Headers headers) {
        boolean added = false;
        for (String name : names) {
            for (String value : values(name, headers)) {
                digest.text(name).text(value);
                added = true;
            }
        }
        return added;
    }

    /** The distinct values of a header. A caller header's value is part of a record's id in every scheme. */
    public static Collection<String> values(String name, Headers headers) {
        if (name.equalsIgnoreCase("Cookie")) {
            return cookies(headers.all(name));
        }
        Set<String> values = new LinkedHashSet<>();
        for (String value : headers.all(name)) {
            if (!value.isEmpty()) {
                values.add(name.equalsIgnoreCase("Authorization") ? Credential.withPlainScheme(value) : value);
            }
        }
        return values;
    }

    /** One value, however a client or a proxy has ordered the cookies or split them over fields. */
    private static List<String> cookies(List<String> fields) {
        List<String> cookies = fields.stream()
                .flatMap(field -> Arrays.stream(field.split(";")))
                .map(String::strip)
                .filter(cookie -> !cookie.isEmpty())
                .sorted(Comparator.comparing(cookie -> cookie.substring(0, cookie.indexOf('=') + 1)))
                .toList();
        return cookies.isEmpty() ? List.of() : List.of(String.join("; ", cookies));
    }
}
