package dev.semel.http.internal.caller;

import java.util.Arrays;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Extracts what could select a tenant from the headers that say where a request was sent. */
final class RequestDestination {
    private static final String HOST_PARAMETER = "host=";

    private RequestDestination() {}

    /** Returns the names in a list of hosts. Ports, addresses and {@code localhost} identify a node, not a tenant. */
    static String hostNames(String hosts) {
        return hosts.indexOf(',') < 0 ? hostName(hosts) : names(Arrays.stream(hosts.split(",", -1)));
    }

    /** Does the same for the {@code host} parameters of a {@code Forwarded} header. */
    static String forwardedHostNames(String forwarded) {
        return names(Arrays.stream(forwarded.replace(',', ';').split(";", -1))
                .map(String::strip)
                .filter(parameter -> parameter.regionMatches(true, 0, HOST_PARAMETER, 0, HOST_PARAMETER.length()))
                .map(parameter -> parameter.substring(HOST_PARAMETER.length()).replace("\"", "")));
    }

    /** Returns the prefix that a proxy removed, such as {@code /acme}, or the whole path if it changed more. */
    static String removedPrefix(String originalTarget, String path) {
        int query = originalTarget.indexOf('?');
        String original = query < 0 ? originalTarget : originalTarget.substring(0, query);
        return original.endsWith(path) ? original.substring(0, original.length() - path.length()) : original;
    }

    private static String names(Stream<String> hosts) {
        return hosts.map(host -> hostName(host.strip()))
                .filter(name -> !name.isEmpty())
                .collect(Collectors.joining(","));
    }

    private static String hostName(String host) {
        int colon = host.indexOf(':');
        if (host.startsWith("[") || colon != host.lastIndexOf(':')) {
            return "";
        }
        String name = colon < 0 ? host : host.substring(0, colon);
        name = name.endsWith(".") ? name.substring(0, name.length() - 1) : name;
        return isIpv4(name) || name.equalsIgnoreCase("localhost") ? "" : name.toLowerCase(Locale.ROOT);
    }

    private static boolean isIpv4(String name) {
        int dots = 0;
        for (int i = 0; i < name.length(); i++) {
            char c = name.charAt(i);
            if (c == '.') {
                dots++;
            } else if (c < '0' || c > '9') {
                return false;
            }
        }
        return dots == 3;
    }
}
