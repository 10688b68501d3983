package dev.semel.check.internal.checks;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.check.internal.http.Header;
import dev.semel.check.internal.http.Request;
import java.net.URLEncoder;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the secrets in a run's requests, to mask them wherever they appear: a server may echo one in its response. */
final class SecretMask {
    static final String MASK = "***";

    private static final String SECRET = "(?:passw(?:or)?d|pwd|secret|token|api[-_]?key|access[-_]?key|authorization"
            + "|signature|session|cookie|credential|cv[cv]|card[-_]?number)";
    private static final Pattern SECRET_HEADER = Pattern.compile(".*(" + SECRET + "|auth|key).*");
    private static final Pattern HARMLESS_HEADER =
            Pattern.compile("content-type|accept(-.*)?|user-agent|host|origin|if-.*|prefer|cache-control|sec-.*");
    /** In each, the first group is the text before a value, and the second is the value. */
    private static final List<Pattern> NAMED_VALUES = List.of(
            Pattern.compile("(?i)(" + SECRET + "[\\w-]{0,30}\"\\s{0,9}:\\s{0,9}\")((?:[^\"\\\\]++|\\\\.)*+)"),
            Pattern.compile("(?i)(" + SECRET + "[\\w-]{0,30}\"\\s{0,9}:\\s{0,9})(\\d++)"),
            Pattern.compile("(?i)((?:" + SECRET + "[\\w\\]%-]{0,30}|[?&](?:key|sig|auth|code))=)([^&\\s\"]++)"));

    private static final int MIN_SECRET_LENGTH = 4;
    private static final int MIN_TOKEN_LENGTH = 16;

    private final List<String> secrets;

    SecretMask(List<Request> requests) {
        secrets = requests.stream()
                .flatMap(SecretMask::secretsIn)
                .filter(secret -> secret.length() >= MIN_SECRET_LENGTH)
                .flatMap(secret -> Stream.of(secret, secret.replace("/", "\\/"), URLEncoder.encode(secret, UTF_8)))
                .distinct()
                .sorted(Comparator.comparingInt(String::length).reversed())
                .toList();
    }

    /** Returns whether the header is one of the few that never carry a credential. */
    static boolean isHarmless(Header header) {
        return header.matches(HARMLESS_HEADER);
    }

    String maskIn(String text) {
        String masked = text;
        for (String secret : secrets) {
            masked = masked.replace(secret, MASK);
        }
        for (Pattern named : NAMED_VALUES) {
            masked = named.matcher(masked).replaceAll("$1" + MASK);
        }
        return masked;
    }

    private static Stream<String> secretsIn(Request request) {
        String rest = request.target() + " " + request.text();
        Stream<String> named = NAMED_VALUES.stream()
                .flatMap(pattern -> pattern.matcher(rest).results())
                .map(found -> found.group(2));
        Stream<String> inHeaders = request.headers().stream()
                .filter(header -> !isHarmless(header))
                .filter(header ->
                        header.matches(SECRET_HEADER) || header.value().length() >= MIN_TOKEN_LENGTH)
                .flatMap(SecretMask::partsOf);
        return Stream.concat(named, inHeaders);
    }

    /** Returns the secret parts: the value, the token after a scheme, a Basic password, or each cookie's value. */
    private static Stream<String> partsOf(Header header) {
        String value = header.value();
        if (header.is("Cookie")) {
            return Stream.of(value.split(";")).map(cookie -> after('=', cookie).strip());
        }
        String token = after(' ', value).strip();
        if (value.regionMatches(true, 0, "Basic ", 0, 6)) {
            try {
                String pair = new String(Base64.getDecoder().decode(token), UTF_8);
                return Stream.of(token, pair.endsWith(":") ? pair.substring(0, pair.length() - 1) : after(':', pair));
            } catch (IllegalArgumentException notBase64) {
                return Stream.of(token);
            }
        }
        return Stream.of(value, token);
    }

    private static String after(char separator, String text) {
        return text.substring(text.indexOf(separator) + 1);
    }
}
