package dev.semel.gateway.internal.config;

import dev.semel.http.internal.setting.HiddenCharacters;
import java.net.URI;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A checked URL of a server that the gateway calls.
 *
 * @param host a name or an address, without brackets
 * @param authority the value of the {@code Host} header
 */
public record ServerUrl(
        boolean secure,
        String host,
        int port,
        String authority,
        String path,
        @Nullable String query) {

    /** Checks the URL. No error quotes it, because it may hold a password. */
    public static ServerUrl of(String setting, URI url) {
        HiddenCharacters.refuse("The " + setting + " URL", url.toString());
        String scheme = Objects.requireNonNullElse(url.getScheme(), "").toLowerCase(Locale.ROOT);
        String authority = url.getRawAuthority();
        if (authority == null || !(scheme.equals("http") || scheme.equals("https"))) {
            throw new IllegalArgumentException(
                    "The " + setting + " must be an http or https URL with a host, such as http://127.0.0.1:3000");
        }
        if (authority.contains("@")) {
            throw new IllegalArgumentException("The " + setting
                    + " URL must not hold a user or password. The gateway forwards each caller's own credentials.");
        }
        // URI gives no host for a name with an underscore, and container names often have one.
        int colon = authority.lastIndexOf(':');
        boolean hasPort = colon > authority.lastIndexOf(']');
        String host = (hasPort ? authority.substring(0, colon) : authority).replaceAll("^\\[|]$", "");
        boolean secure = scheme.equals("https");
        int port = hasPort ? port(authority.substring(colon + 1)) : (secure ? 443 : 80);
        if (host.isEmpty() || port < 1 || port > 65_535) {
            throw new IllegalArgumentException(
                    "The " + setting + " URL needs a host, and its port, if it has one, is 1 to 65535");
        }
        return new ServerUrl(secure, host, port, authority, url.getRawPath(), url.getRawQuery());
    }

    private static int port(String text) {
        return text.matches("\\d{1,5}") ? Integer.parseInt(text) : -1;
    }

    /** Returns whether the other URL has the same scheme, host and port. */
    public boolean sharesOriginWith(ServerUrl other) {
        return secure == other.secure && host.equalsIgnoreCase(other.host) && port == other.port;
    }

    /** Returns the path without trailing slashes, so that a request's path can be appended. */
    public String basePath() {
        return path.replaceAll("/+$", "");
    }

    /** Leaves out the query, which may hold a secret. */
    @Override
    public String toString() {
        return (secure ? "https://" : "http://") + authority + path;
    }
}
