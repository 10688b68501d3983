package dev.semel.http.internal.caller;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.Headers;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** The credential of scheme 1, which release 0.1.0 stored. Retries of its records need it, so it must never change. */
final class CredentialV1 {
    private CredentialV1() {}

    static byte[] of(Headers headers, HttpRules rules) {
        Digest digest = new Digest();
        if (!add(digest, rules.credentialHeaders(), headers)) {
            add(digest, rules.fallbackCredentialHeaders(), headers);
        }
        return digest.finish();
    }

    /** Returns false if there was nothing to add. */
    private static boolean add(Digest digest, List<String> names, Headers headers) {
        boolean added = false;
        for (String name :
                names.stream().map(it -> it.toLowerCase(Locale.ROOT)).sorted().toList()) {
            for (String value : values(name, headers)) {
                digest.text(name).text(value);
                added = true;
            }
        }
        return added;
    }

    /** Returns the distinct values of a header. A caller header's value is part of a record's id in every scheme. */
    static Collection<String> values(String name, Headers headers) {
        if (name.equalsIgnoreCase("Cookie")) {
            return cookies(headers.all(name));
        }
        Set<String> values = new LinkedHashSet<>();
        for (String value : headers.all(name)) {
            if (!value.isEmpty()) {
                values.add(name.equalsIgnoreCase("Authorization") ? Credential.normalizeScheme(value) : value);
            }
        }
        return values;
    }

    /** Joins the cookies into one value, however a client or a proxy has ordered or split them. */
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
