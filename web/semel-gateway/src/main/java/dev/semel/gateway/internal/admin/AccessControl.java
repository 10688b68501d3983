package dev.semel.gateway.internal.admin;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Sha256;
import io.vertx.core.MultiMap;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Who may use the admin port. */
final class AccessControl {
    private static final Pattern TOKEN = Pattern.compile("[!-~]{16,1024}");
    private static final int MADE_TOKEN_BYTES = 24;
    private static final String BEARER = "Bearer ";

    private final Pattern ownHosts;
    private final @Nullable String madeToken;
    private final byte[] tokenDigest;

    /** With no token given, it makes one: loopback is open to every user and process of the machine. */
    AccessControl(String host, @Nullable String given) {
        if (given != null && !TOKEN.matcher(given.strip()).matches()) {
            throw new IllegalArgumentException("The admin token must be 16 to 1,024 visible ASCII characters."
                    + " `openssl rand -hex 24` makes one");
        }
        String token = given == null ? makeToken() : given.strip();
        madeToken = given == null ? token : null;
        tokenDigest = digest(token);
        // Any port, since a tunnel may have another.
        ownHosts = Pattern.compile(
                "(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1]|\\[?" + Pattern.quote(host) + "]?)(:\\d{1,5})?");
    }

    private static String makeToken() {
        byte[] random = new byte[MADE_TOKEN_BYTES];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    Optional<String> madeToken() {
        return Optional.ofNullable(madeToken);
    }

    /**
     * A page can point its own domain at loopback, and is then of the same origin and could read the metrics, but its
     * requests still name that domain. A port that was given a token is meant to be reached by any name.
     */
    void checkHost(MultiMap headers) {
        List<String> hosts = headers.getAll("Host");
        if (madeToken != null
                && (hosts.size() != 1 || !ownHosts.matcher(hosts.get(0)).matches())) {
            throw new AdminRequestException(
                    403, "Unless it is given a token, the admin port answers only to localhost or a loopback address");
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
            throw new AdminRequestException(
                    403, "Only the console's own page may call this API. A proxy in front must keep the Host header");
        }
    }

    /** Compares digests, so that the time taken tells neither a prefix nor the length. */
    boolean admits(MultiMap headers) {
        String given = headers.get("Authorization");
        return given != null
                && given.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && MessageDigest.isEqual(
                        tokenDigest, digest(given.substring(BEARER.length()).strip()));
    }

    private static byte[] digest(String token) {
        return Sha256.of(token.getBytes(UTF_8));
    }
}
