package dev.semel.gateway.internal.config;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Reads a request's path as the most lenient server would, so that no spelling of it escapes its route. Escapes are
 * decoded to one character a byte; case, {@code ;parameters}, and empty and {@code .} segments are dropped.
 */
public final class RequestPaths {
    public static final String PARENT = "..";

    private static final Pattern ANY_SLASH = Pattern.compile("[/\\\\]|%2f|%5c", Pattern.CASE_INSENSITIVE);
    private static final Pattern SLASH = Pattern.compile("/");

    /** What some servers count as a segment and others do not, so that a {@code ..} after it leads to two places. */
    private static final Pattern DISPUTED = Pattern.compile("//|[;#\\\\]|%2f|%5c", Pattern.CASE_INSENSITIVE);

    private RequestPaths() {}

    /** Whether every server that lets {@code ..} step up arrives at the same place. */
    public static boolean stepsUpOneWay(String path) {
        boolean mixedDots =
                path.contains("/..") && path.toLowerCase(Locale.ROOT).contains("%2e");
        return !mixedDots && !DISPUTED.matcher(path).find();
    }

    /** The segments for a server that takes an escaped slash for part of a name. */
    public static List<String> segments(String path) {
        return split(path, SLASH);
    }

    /** The segments for a server that takes an escaped slash, or a backslash, for a slash. */
    public static List<String> finestSegments(String path) {
        return split(path, ANY_SLASH);
    }

    public static List<String> withoutParents(List<String> segments) {
        List<String> resolved = new ArrayList<>();
        for (String segment : segments) {
            if (!segment.equals(PARENT)) {
                resolved.add(segment);
            } else if (!resolved.isEmpty()) {
                resolved.remove(resolved.size() - 1);
            }
        }
        return resolved;
    }

    /** One spelling for all that lead to the same place. */
    public static String canonical(String path) {
        return "/" + String.join("/", withoutParents(finestSegments(path)));
    }

    private static List<String> split(String path, Pattern slash) {
        List<String> segments = new ArrayList<>();
        for (String raw : slash.split(before('#', path), -1)) {
            String segment = decode(before(';', raw));
            if (!segment.isEmpty() && !segment.equals(".")) {
                segments.add(segment);
            }
        }
        return segments;
    }

    private static String before(char mark, String text) {
        int at = text.indexOf(mark);
        return at < 0 ? text : text.substring(0, at);
    }

    /** A malformed escape stays as it is: refusing it is the upstream's business. */
    private static String decode(String raw) {
        StringBuilder decoded = new StringBuilder(raw.length());
        int at = 0;
        while (at < raw.length()) {
            boolean escape = raw.charAt(at) == '%'
                    && at + 2 < raw.length()
                    && HexFormat.isHexDigit(raw.charAt(at + 1))
                    && HexFormat.isHexDigit(raw.charAt(at + 2));
            char c = escape ? (char) HexFormat.fromHexDigits(raw, at + 1, at + 3) : raw.charAt(at);
            decoded.append(c < 0x80 ? Character.toLowerCase(c) : c);
            at += escape ? 3 : 1;
        }
        return decoded.toString();
    }
}
