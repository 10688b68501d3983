package dev.semel.http.internal.caller;

import dev.semel.http.internal.message.Digest;
import dev.semel.http.internal.message.Headers;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Collects the parts of one request that say who sent it. */
final class Credential {
    private static final int MAX_NAMES_SHOWN = 40;
    private static final int MAX_SHOWN_LENGTH = 64;
    private static final List<String> SCHEMES = List.of("bearer ", "basic ");
    private static final Comparator<Part> BY_NAME =
            Comparator.comparing(Part::isCookie).thenComparing(Part::name);

    private final List<Part> parts = new ArrayList<>(4);

    private record Part(boolean isCookie, String name, String value) {}

    /** Adds a header whose name is in lower case. An empty header is ignored, because some proxies drop it. */
    void addHeader(String name, String value) {
        if (!value.isEmpty()) {
            parts.add(new Part(false, name, name.equals("authorization") ? normalizeScheme(value) : value));
        }
    }

    /** Adds the cookies of a {@code Cookie} header whose names pass the test. A bare value has the empty name. */
    void addCookies(String header, Predicate<String> counts) {
        for (String cookie : header.split(";", -1)) {
            int equals = cookie.indexOf('=');
            String name = cookie.substring(0, Math.max(equals, 0)).strip();
            if (!cookie.isBlank() && counts.test(name)) {
                parts.add(new Part(true, name, cookie.substring(equals + 1).strip()));
            }
        }
    }

    boolean isEmpty() {
        return parts.isEmpty();
    }

    /** Returns whether the name of any part suggests a secret, such as a token or a session. */
    boolean hasSecret() {
        return parts.stream()
                .anyMatch(part -> NamePatterns.suggestsSecret(part.name().toLowerCase(Locale.ROOT)));
    }

    /** Returns whether there is any part other than the host's name, which every request has. */
    boolean hasMoreThanHost() {
        return parts.stream()
                .anyMatch(part -> part.isCookie()
                        || switch (KnownHeaders.roleOf(part.name())) {
                            case HOST, FORWARDED, ORIGINAL_TARGET -> false;
                            default -> true;
                        });
    }

    /** Returns the digest, or null if there are no parts. The order of different names and repeats are ignored. */
    byte @Nullable [] digest() {
        if (parts.isEmpty()) {
            return null;
        }
        parts.sort(BY_NAME);
        Digest digest = new Digest();
        Part previous = null;
        for (Part part : parts) {
            if (!part.equals(previous)) {
                digest.number(part.isCookie() ? 1 : 0).text(part.name()).text(part.value());
            }
            previous = part;
        }
        return digest.finish();
    }

    /** Returns the names of the headers or of the cookies, in a form that is safe to log. */
    String names(boolean ofCookies) {
        List<String> names = parts.stream()
                .filter(part -> part.isCookie() == ofCookies)
                .map(Credential::shownName)
                .distinct()
                .sorted()
                .toList();
        String shown = String.join(", ", names.subList(0, Math.min(names.size(), MAX_NAMES_SHOWN)));
        return "[" + shown + (names.size() > MAX_NAMES_SHOWN ? ", ...]" : "]");
    }

    /** Hides a name that may be a secret: a bare value in Base64 looks like a name with no value. */
    private static String shownName(Part part) {
        boolean mayBeAValue = part.value().isEmpty() || part.value().equals("=");
        boolean showable =
                Headers.isName(part.name().replace(":", "")) && part.name().length() <= MAX_SHOWN_LENGTH;
        return showable && !(part.isCookie() && mayBeAValue) ? part.name() : "?";
    }

    /** Normalizes only the known schemes, because in any other value the first word may be the secret. */
    static String normalizeScheme(String value) {
        for (String scheme : SCHEMES) {
            if (value.regionMatches(true, 0, scheme, 0, scheme.length())) {
                return scheme + value.substring(scheme.length()).strip();
            }
        }
        return value;
    }
}
