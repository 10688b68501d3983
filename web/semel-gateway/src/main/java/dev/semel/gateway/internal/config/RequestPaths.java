package dev.semel.gateway.internal.config;

import static dev.semel.gateway.internal.config.SettingChecks.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.setting.HiddenCharacters;
import dev.semel.http.internal.setting.PathPattern;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Normalizes a request's path as the most lenient server would, so that every spelling of it gets the same route.
 * Escapes are decoded to one character for each byte; case, {@code ;parameters}, and empty and {@code .} segments are
 * dropped.
 */
public final class RequestPaths {
    public static final String PARENT = "..";

    private static final Pattern ANY_SLASH = Pattern.compile("[/\\\\]|%2f|%5c", Pattern.CASE_INSENSITIVE);
    private static final Pattern SLASH = Pattern.compile("/");

    /** Text that only some servers count as a segment. After it, servers disagree on where {@code ..} leads. */
    private static final Pattern AMBIGUOUS = Pattern.compile("//|[;#\\\\]|%2f|%5c", Pattern.CASE_INSENSITIVE);

    private static final int MAX_PATTERN_LENGTH = 1024;
    private static final Pattern NOT_PATH = Pattern.compile("[?#;\\s]");
    private static final Pattern VARIABLE = Pattern.compile("[{}]|/:");

    private RequestPaths() {}

    /** Parses a route's path, which is normalized like a request's. A {@code *} must be a whole segment. */
    public static PathPattern pattern(String text) {
        HiddenCharacters.refuseInPath("A route's path", text);
        require(
                text.startsWith("/")
                        && text.length() <= MAX_PATTERN_LENGTH
                        && !NOT_PATH.matcher(text).find(),
                "A route's path starts with a slash, as in /payments/**, and has no query, space or semicolon and at"
                        + " most " + MAX_PATTERN_LENGTH + " characters");
        require(!VARIABLE.matcher(text).find(), "A route's path has no variables. Write * for any one segment");
        List<String> segments = segments(new String(text.getBytes(UTF_8), ISO_8859_1));
        boolean open = !segments.isEmpty() && segments.get(segments.size() - 1).equals("**");
        List<String> fixed = List.copyOf(open ? segments.subList(0, segments.size() - 1) : segments);
        require(!fixed.contains(PARENT), "A route's path has no .. segment. Write the path that it stands for");
        require(
                fixed.stream().allMatch(segment -> segment.equals("*") || !segment.contains("*")),
                "In a route's path, * stands for a whole segment, and ** comes only at the end");
        return new PathPattern(fixed, open);
    }

    /** Returns whether all servers that resolve {@code ..} segments get the same path. */
    public static boolean resolvesOneWay(String path) {
        boolean mixedDots =
                path.contains("/..") && path.toLowerCase(Locale.ROOT).contains("%2e");
        return !mixedDots && !AMBIGUOUS.matcher(path).find();
    }

    /** Splits the path as a server does that treats an escaped slash as part of a name. */
    public static List<String> segments(String path) {
        return split(path, SLASH);
    }

    /** Splits the path as a server does that treats an escaped slash, or a backslash, as a slash. */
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

    /** Returns the pattern of every path that starts with this text, whose last segment may be cut short. */
    public static PathPattern startingWith(String start) {
        return new PathPattern(withoutParents(finestSegments(start.substring(0, start.lastIndexOf('/') + 1))), true);
    }

    /** Returns the normalized path, which is equal for all spellings of one path. */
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

    /** A malformed escape stays as it is: the upstream decides whether to refuse it. */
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
