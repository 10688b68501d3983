package dev.semel.gateway.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.vertx.core.MultiMap;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may use the admin port. */
final class Access {
    private static final Pattern TOKEN = Pattern.compile("[!-~]{16,1024}");
    private static final List<String> PROXY_HEADERS =
            List.of("Forwarded", "Via", "X-Forwarded-For", "X-Forwarded-Host", "X-Forwarded-Proto", "X-Real-IP");
    private static final String BEARER = "Bearer ";

    private final Pattern ownHosts;
    private final byte @Nullable [] tokenDigest;

    Access(String host, @Nullable String token) {
        if (token != null && !TOKEN.matcher(token.strip()).matches()) {
            throw new IllegalArgumentException("The admin token must be 16 to 1,024 visible ASCII characters."
                    + " `openssl rand -hex 24` makes one");
        }
        tokenDigest = token == null ? null : digest(token.strip());
        // Any port, since a tunnel may have another.
        ownHosts = Pattern.compile(
                "(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1]|\\[?" + Pattern.quote(host) + "]?)(:\\d{1,5})?");
    }

    /**
     * A page can point its own domain at loopback, and is then of the same origin, but its requests still name that
     * domain. With a token such a page can read only the metrics, so any name will do. A proxy makes its clients look
     * local, so without a token one that declares itself is refused.
     */
    void checkHost(MultiMap headers) {
        if (tokenDigest == null && PROXY_HEADERS.stream().anyMatch(headers::contains)) {
            throw new Denial(403, "Behind a proxy, the admin port needs a token");
        }
        List<String> hosts = headers.getAll("Host");
        if (tokenDigest == null
                && (hosts.size() != 1 || !ownHosts.matcher(hosts.get(0)).matches())) {
            throw new Denial(403, "Without a token, the admin port answers only to localhost or a loopback address");
        }
    }

    /** Browsers say where a request comes from, and no page can make them lie. Other clients say nothing. */
    void checkOrigin(MultiMap headers) {
        String host = headers.get("Host");
        boolean foreignOrigin = headers.getAll("Origin").stream()
                .anyMatch(origin ->
                        !origin.equalsIgnoreCase("http://" + host) && !origin.equalsIgnoreCase("https://" + host));
        boolean foreignSite = headers.getAll("Sec-Fetch-Site").stream()
                .anyMatch(site -> !site.equals("same-origin") && !site.equals("none"));
        if (foreignOrigin || foreignSite) {
            throw new Denial(
                    403, "Only the console's own page may call this API. A proxy in front must keep the Host header");
        }
    }

    /** Compares digests, so that the time taken tells neither a prefix nor the length. */
    boolean admits(MultiMap headers) {
        if (tokenDigest == null) {
            return true;
        }
        String given = headers.get("Authorization");
        return given != null
                && given.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && MessageDigest.isEqual(
                        tokenDigest, digest(given.substring(BEARER.length()).strip()));
    }

    private static byte[] digest(String token) {
        try {
            return MessageDigest.getInstance("SHA-256").digest(token.getBytes(UTF_8));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JVM has SHA-256", e);
        }
    }
}
