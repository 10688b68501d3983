package dev.semel.check.internal.http;

import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A URL's scheme, host and port. {@link URI#getHost} is not used, because it returns null for a name with an
 * underscore, which containers often have.
 */
public record Origin(boolean secure, String host, int port) {
    private static final Pattern AUTHORITY = Pattern.compile("(?:.*@)?(\\[[^]]+]|[\\w.-]+)(?::(\\d{1,5}))?");

    /** Refuses anything but an http or https URL with a host. */
    public static Origin of(URI url) {
        String scheme = String.valueOf(url.getScheme()).toLowerCase(Locale.ROOT);
        Matcher authority = AUTHORITY.matcher(Objects.requireNonNullElse(url.getRawAuthority(), ""));
        if (scheme.matches("https?") && authority.matches()) {
            boolean secure = scheme.equals("https");
            int port = authority.group(2) == null ? defaultPort(secure) : Integer.parseInt(authority.group(2));
            if (port <= 65_535) {
                return new Origin(secure, authority.group(1).toLowerCase(Locale.ROOT), port);
            }
        }
        throw new IllegalArgumentException(
                "Give an http or https URL with a host, such as http://127.0.0.1:3000/payments");
    }

    /** Returns the value for the {@code Host} header. */
    String authority() {
        return port == defaultPort(secure) ? host : host + ":" + port;
    }

    @Override
    public String toString() {
        return (secure ? "https://" : "http://") + authority();
    }

    private static int defaultPort(boolean secure) {
        return secure ? 443 : 80;
    }
}
