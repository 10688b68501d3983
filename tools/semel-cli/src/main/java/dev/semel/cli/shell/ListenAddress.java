package dev.semel.cli.shell;

import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * An address to listen on.
 *
 * @param host a name or an address, without brackets
 * @param port 0 lets the system choose
 */
public record ListenAddress(String host, int port) {
    /** The default host, so that nothing is exposed by accident. */
    public static final String LOOPBACK = "127.0.0.1";

    private static final Pattern SYNTAX =
            Pattern.compile("(?:(?:\\[(?<ipv6>[\\w:.%]+)]|(?<name>[\\w.-]+))?:)?(?<port>\\d{1,9})");

    /** Reads {@code HOST:PORT}, {@code [IPv6]:PORT}, or a port alone. */
    public static ListenAddress parse(String text) {
        Matcher address = SYNTAX.matcher(text.strip());
        if (!address.matches()) {
            throw new UsageException("Give HOST:PORT, such as 127.0.0.1:8080, 0.0.0.0:8080 or [::1]:8080");
        }
        int port = Integer.parseInt(address.group("port"));
        if (port > 65_535) {
            throw new UsageException("A port is 0 to 65535, not " + port);
        }
        String host = address.group(address.group("ipv6") == null ? "name" : "ipv6");
        return new ListenAddress(host == null ? LOOPBACK : host, port);
    }

    /** Returns whether only this machine can connect. Returns false for a name that cannot be resolved. */
    public boolean isLoopback() {
        try {
            return Arrays.stream(InetAddress.getAllByName(host)).allMatch(InetAddress::isLoopbackAddress);
        } catch (UnknownHostException e) {
            return false;
        }
    }
}
