package dev.semel.http.internal.caller;

import dev.semel.http.HttpRules;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Request;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the headers and cookies that make up a request's credential: those that the user declared, or else all that
 * are not {@linkplain KnownHeaders known} to change between tries. A principal replaces {@code Authorization} and the
 * cookies that were not named.
 *
 * @param headers the headers that always count
 * @param fallback the headers that count in a request with no other credential
 * @param cookies null if none were named
 * @param comparedElsewhere the key header and the fingerprint's, which a status query does not repeat
 */
record CredentialRule(
        boolean declared,
        Set<String> headers,
        Set<String> fallback,
        @Nullable Set<String> cookies,
        Set<String> comparedElsewhere) {

    private static final Pattern KEY_ID = Pattern.compile("(?i)\\bkeyid=(\"[^\"]*+\"|[^\\s,;]++)");

    static CredentialRule of(HttpRules rules) {
        Set<String> cookies = rules.credentialCookies().map(Set::copyOf).orElse(null);
        if (rules.callerHeader().isPresent()) {
            return new CredentialRule(
                    true, lowerCase(rules.callerHeader().stream().toList()), Set.of(), null, Set.of());
        }
        Set<String> elsewhere = new HashSet<>(lowerCase(rules.fingerprintHeaders()));
        elsewhere.removeIf(NamePatterns::suggestsSecret);
        elsewhere.add(rules.keyHeader().toLowerCase(Locale.ROOT));
        return new CredentialRule(
                rules.declaresCredential(),
                lowerCase(rules.credentialHeaders()),
                lowerCase(rules.fallbackCredentialHeaders()),
                cookies,
                rules.declaresCredential() ? Set.of() : elsewhere);
    }

    private static Set<String> lowerCase(Collection<String> names) {
        return names.stream().map(name -> name.toLowerCase(Locale.ROOT)).collect(Collectors.toUnmodifiableSet());
    }

    Credential read(Request request, boolean hasPrincipal) {
        if (!declared) {
            return everything(request, hasPrincipal);
        }
        Credential credential = new Credential();
        addNamed(credential, request, headers, hasPrincipal);
        if (credential.isEmpty() && !hasPrincipal) {
            addNamed(credential, request, fallback, false);
        }
        for (Map.Entry<String, String> field : request.headers().fields()) {
            // An adapter's own fields, such as a tenant, which no client can send and no setting can name.
            if (field.getKey().startsWith(":") && !field.getKey().equals(Headers.AUTHORITY)) {
                credential.addHeader(field.getKey(), field.getValue());
            }
        }
        return credential;
    }

    private void addNamed(Credential credential, Request request, Set<String> names, boolean hasPrincipal) {
        for (Map.Entry<String, String> field : request.headers().fields()) {
            String name = nameOf(field);
            if (name.equals("cookie") && cookies != null) {
                credential.addCookies(field.getValue(), cookies::contains);
            } else if (names.contains(name)) {
                add(credential, name, field.getValue(), hasPrincipal);
            }
        }
    }

    private Credential everything(Request request, boolean hasPrincipal) {
        Credential credential = new Credential();
        List<Map.Entry<String, String>> signatures = new ArrayList<>(0);
        for (Map.Entry<String, String> field : request.headers().fields()) {
            String name = nameOf(field);
            String value = field.getValue().strip();
            HeaderRole role = comparedElsewhere.contains(name) ? HeaderRole.INCIDENTAL : roleOf(name);
            switch (role) {
                case IDENTITY, COOKIE -> {
                    if (!isRenewedToken(name, request.headers())) {
                        add(credential, name, value, hasPrincipal);
                    }
                }
                case HOST -> credential.addHeader(name, RequestDestination.hostNames(value));
                case FORWARDED -> credential.addHeader(name, RequestDestination.forwardedHostNames(value));
                case ORIGINAL_TARGET ->
                    credential.addHeader(name, RequestDestination.removedPrefix(value, request.path()));
                case SIGNATURE -> signatures.add(Map.entry(name, value));
                case INCIDENTAL, REQUEST -> {}
            }
        }
        if (!signatures.isEmpty() && !hasPrincipal) {
            boolean besideSecret = credential.hasSecret();
            signatures.forEach(signature -> credential.addHeader(
                    signature.getKey(), besideSecret ? signersIn(signature.getValue()) : signature.getValue()));
        }
        return credential;
    }

    /** Returns the key IDs that a signature names. They count because all signers may share one token. */
    private static String signersIn(String signature) {
        return KEY_ID.matcher(signature).results().map(id -> id.group(1)).collect(Collectors.joining(","));
    }

    /** Returns the role of a header, whose name is in lower case, while nothing is declared. */
    HeaderRole roleOf(String name) {
        HeaderRole role = KnownHeaders.roleOf(name);
        if (role == HeaderRole.COOKIE) {
            // A user who removed Cookie from the fallback headers has said that cookies identify nobody.
            return fallback.contains(name) ? role : HeaderRole.INCIDENTAL;
        }
        return fallback.contains(name) ? HeaderRole.IDENTITY : role;
    }

    private static String nameOf(Map.Entry<String, String> field) {
        return field.getKey().equals(Headers.AUTHORITY)
                ? "host"
                : field.getKey().toLowerCase(Locale.ROOT);
    }

    private static boolean isRenewedToken(String name, Headers all) {
        String subjectHeader = KnownHeaders.subjectHeaderOf(name);
        String subject = subjectHeader == null ? null : all.first(subjectHeader);
        return subject != null && !subject.isEmpty();
    }

    private static void add(Credential credential, String name, String value, boolean hasPrincipal) {
        if (name.equals("cookie")) {
            if (!hasPrincipal) {
                credential.addCookies(value, cookie -> !KnownHeaders.isIncidentalCookie(cookie));
            }
        } else if (!(hasPrincipal && name.equals("authorization"))) {
            credential.addHeader(name, value.strip());
        }
    }
}
