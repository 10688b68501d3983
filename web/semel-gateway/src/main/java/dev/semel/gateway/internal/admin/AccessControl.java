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

/** Decides who may use the admin port. */
final class AccessControl {
    private static final Pattern TOKEN = Pattern.compile("[!-~]{16,1024}");
    private static final int GENERATED_TOKEN_BYTES = 24;
    private static final String BEARER = "Bearer ";

    private final Pattern ownHosts;
    private final @Nullable String generatedToken;
    private final byte[] tokenDigest;

    /** Generates a token if none is given, because every user and process on the machine can reach loopback. */
    AccessControl(String host, @Nullable String given) {
        if (given != null && !TOKEN.matcher(given.strip()).matches()) {
            throw new IllegalArgumentException("The admin token must be 16 to 1,024 visible ASCII characters."
                    + " `openssl rand -hex 24` makes one");
        }
        String token = given == null ? generateToken() : given.strip();
        generatedToken = given == null ? token : null;
        tokenDigest = Sha256.of(token.getBytes(UTF_8));
        // Allows any port, because a tunnel may use a different one.
        ownHosts = Pattern.compile(
                "(?i)(localhost|127(\\.\\d{1,3}){3}|\\[::1]|\\[?" + Pattern.quote(host) + "]?)(:\\d{1,5})?");
    }

    private static String generateToken() {
        byte[] random = new byte[GENERATED_TOKEN_BYTES];
        new SecureRandom().nextBytes(random);
        return HexFormat.of().formatHex(random);
    }

    Optional<String> generatedToken() {
        return Optional.ofNullable(generatedToken);
    }

    /**
     * Stops DNS rebinding. A web page can point its own domain at loopback and then read the metrics, but its requests
     * still name that domain. An admin port that was given a token may be reached by any name.
     */
    void checkHost(MultiMap headers) {
        List<String> hosts = headers.getAll("Host");
        if (generatedToken != null
                && (hosts.size() != 1 || !ownHosts.matcher(hosts.get(0)).matches())) {
            throw new AdminRequestException(
                    403, "Unless it is given a token, the admin port answers only to localhost or a loopback address");
        }
    }

    /** Refuses a request from another web page. A page cannot forge these headers, and only browsers send them. */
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

    /** Compares digests, so that the time taken reveals neither a prefix of the token nor its length. */
    boolean hasValidToken(MultiMap headers) {
        String given = headers.get("Authorization");
        return given != null
                && given.regionMatches(true, 0, BEARER, 0, BEARER.length())
                && MessageDigest.isEqual(
                        tokenDigest,
                        Sha256.of(given.substring(BEARER.length()).strip().getBytes(UTF_8)));
    }
}
