package dev.semel.http.client;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.util.Optional;
import java.util.regex.Pattern;

/** Builds the requests to Semel's own routes: at the origin of the request that they are about, with its credentials. */
final class SemelRoutes {
    static final int MAX_REPLY_BYTES = 64 * 1024;

    private static final Pattern PATH = Pattern.compile("/([\\w.~!$&'()*+,;=:@/-]|%\\p{XDigit}{2})*+");

    /** Any other header may be the credential or name the caller, so all others are passed on. A profile is a tenant. */
    private static final Pattern CONTENT_HEADERS = Pattern.compile(
            "(?i)(content|accept)-(?!profile$).*|accept|range|if-(match|none-match|modified-since|unmodified-since|range)");

    private final String path;

    /** What comes before {@code /_semel/}: a context path, or a prefix that a proxy removes. */
    private final String mount;

    SemelRoutes(String path) {
        if (!PATH.matcher(path).matches()) {
            throw new IllegalArgumentException("Give the route as a path, such as /_semel/keys/, but was: " + path);
        }
        this.path = path.endsWith("/") ? path : path + "/";
        this.mount = this.path.substring(0, Math.max(0, this.path.indexOf("/_semel/")));
    }

    HttpRequest status(HttpRequest original, String key) {
        return builder(original, encode(key), "").GET().build();
    }

    /**
     * Returns the request that cancels the key, or empty if the original is outside the application of these routes. It
     * has no key header, so that a server without the route cannot take it for the original. It repeats the key in the
     * query, because some proxies decode a path and merge its slashes.
     */
    Optional<HttpRequest> cancel(HttpRequest original, String key, String keyHeader) {
        String sentTo = URI.create(original.uri().toASCIIString()).getRawPath();
        if (!(sentTo + "/").startsWith(mount + "/")) {
            return Optional.empty();
        }
        String within = sentTo.equals(mount) ? "/" : sentTo.substring(mount.length());
        String target = "%1$s/cancel?key=%1$s&path=%2$s&method=%3$s&header=%4$s"
                .formatted(encode(key), encode(within), encode(original.method()), encode(keyHeader));
        return Optional.of(builder(original, target, keyHeader)
                .header("Content-Type", "application/json")
                .POST(HttpRequest.BodyPublishers.noBody())
                .build());
    }

    private HttpRequest.Builder builder(HttpRequest original, String target, String droppedHeader) {
        URI origin = original.uri();
        return HttpRequest.newBuilder(
                        original,
                        (name, value) ->
                                !CONTENT_HEADERS.matcher(name).matches() && !name.equalsIgnoreCase(droppedHeader))
                .uri(URI.create(origin.getScheme() + "://" + origin.getRawAuthority() + path + target))
                .expectContinue(false);
    }

    /** Dots are encoded so that no key reads as a relative path. */
    private static String encode(String text) {
        return URLEncoder.encode(text, StandardCharsets.UTF_8)
                .replace("+", "%20")
                .replace(".", "%2E");
    }
}
