package dev.semel.http.internal;

import dev.semel.Call;
import dev.semel.http.HttpRules;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;

/** Tells callers apart by their headers, for an adapter that cannot authenticate them. */
public final class Identity {
    private static final List<String> SCHEMES = List.of("bearer ", "basic ");

    private final HttpRules rules;
    private final List<String> primaryNames;
    private final List<String> fallbackNames;

    /** Uses the caller header of these rules, or else their credential headers. */
    public Identity(HttpRules rules) {
        this.rules = rules;
        this.primaryNames = inDigestOrder(rules.credentialHeaders());
        this.fallbackNames = inDigestOrder(rules.fallbackCredentialHeaders());
    }

    private static List<String> inDigestOrder(List<String> names) {
        return names.stream()
                .map(name -> name.toLowerCase(Locale.ROOT))
                .sorted()
                .toList();
    }

    /**
     * The call in its caller's own key space, or else bound to the request's credential.
     *
     * @throws Refusal if there is a caller header and the request does not have exactly one value for it
     */
    public Call identify(Call call, Headers headers) {
        return identify(call, "", headers);
    }

    /** The same within a part of the keys that has a name. The empty name is the part that all share by default. */
    public Call identify(Call call, String keySpace, Headers headers) {
        String space = keySpace.isEmpty() ? "" : hexDigest(keySpace) + "/";
        Optional<String> callerHeader = rules.callerHeader();
        if (callerHeader.isPresent()) {
            return call.caller(space + caller(callerHeader.get(), headers));
        }
        return (space.isEmpty() ? call : call.caller(space)).credential(credential(headers));
    }

    /** Whether the headers name a caller or hold a credential. */
    public boolean knows(Headers headers) {
        return rules.callerHeader()
                .map(name -> values(name, headers).size() == 1)
                .orElseGet(() -> hasAny(rules.credentialHeaders(), headers)
                        || hasAny(rules.fallbackCredentialHeaders(), headers));
    }

    /** The fields that say who is calling, for a question asked on the caller's behalf. */
    public Headers credentials(Headers headers) {
        List<String> names = new ArrayList<>(rules.credentialHeaders());
        names.addAll(rules.fallbackCredentialHeaders());
        rules.callerHeader().ifPresent(names::add);
        return new Headers(headers.fields().stream()
                .filter(field -> names.stream().anyMatch(field.getKey()::equalsIgnoreCase))
                .toList());
    }

    /** A digest, because the header may hold a secret. */
    private static String caller(String name, Headers headers) {
        Collection<String> values = values(name, headers);
        if (values.size() != 1) {
            throw Problem.KEY_INVALID.refusal("A request with a key needs exactly one " + name
                    + " header, which says whose key it is. This one has " + values.size() + ".");
        }
        return hexDigest(values.iterator().next());
    }

    private static String hexDigest(String text) {
        return HexFormat.of().formatHex(new Digest().text(text).finish());
    }

    private static boolean hasAny(List<String> names, Headers headers) {
        return names.stream().anyMatch(name -> !values(name, headers).isEmpty());
    }

    /** Having no credential is a credential of its own, so an anonymous caller never sees a known caller's response. */
    private byte[] credential(Headers headers) {
        Digest digest = new Digest();
        if (!add(digest, primaryNames, headers)) {
            add(digest, fallbackNames, headers);
        }
        return digest.finish();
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

    private static Collection<String> values(String name, Headers headers) {
        if (name.equalsIgnoreCase("Cookie")) {
            return cookies(headers.all(name));
        }
        Set<String> values = new LinkedHashSet<>();
        for (String value : headers.all(name)) {
            if (!value.isEmpty()) {
                values.add(name.equalsIgnoreCase("Authorization") ? withPlainScheme(value) : value);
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

    /** Only for the schemes that are known to be schemes: in any other value the first word may be the secret. */
    private static String withPlainScheme(String value) {
        for (String scheme : SCHEMES) {
            if (value.regionMatches(true, 0, scheme, 0, scheme.length())) {
                return scheme + value.substring(scheme.length()).strip();
            }
        }
        return value;
    }
}
