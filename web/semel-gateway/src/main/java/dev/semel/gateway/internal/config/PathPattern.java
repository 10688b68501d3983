package dev.semel.gateway.internal.config;

import static dev.semel.gateway.internal.config.SettingChecks.require;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.http.internal.setting.HiddenCharacters;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A route's path. {@code *} stands for one segment, and a final {@code **} for any number, none included.
 *
 * @param segments without the final {@code **}
 */
public record PathPattern(List<String> segments, boolean open) {
    public static final PathPattern EVERYTHING = new PathPattern(List.of(), true);

    private static final String ONE = "*";
    private static final String ANY = "**";
    private static final int MAX_LENGTH = 1024;
    private static final Pattern NOT_PATH = Pattern.compile("[?#;\\s]");
    private static final Pattern VARIABLE = Pattern.compile("[{}]|/:");

    public static PathPattern parse(String text) {
        HiddenCharacters.refuseInPath("A route's path", text);
        require(
                text.startsWith("/")
                        && text.length() <= MAX_LENGTH
                        && !NOT_PATH.matcher(text).find(),
                "A route's path starts with a slash, as in /payments/**, and has no query, space or semicolon and at"
                        + " most " + MAX_LENGTH + " characters");
        require(!VARIABLE.matcher(text).find(), "A route's path has no variables. Write * for any one segment");
        List<String> segments = RequestPaths.segments(new String(text.getBytes(UTF_8), ISO_8859_1));
        boolean open = !segments.isEmpty() && segments.get(segments.size() - 1).equals(ANY);
        List<String> fixed = List.copyOf(open ? segments.subList(0, segments.size() - 1) : segments);
        require(
                !fixed.contains(RequestPaths.PARENT),
                "A route's path has no .. segment. Write the path that it stands for");
        require(
                fixed.stream().allMatch(segment -> segment.equals(ONE) || !segment.contains(ONE)),
                "In a route's path, * stands for a whole segment, and ** comes only at the end");
        return new PathPattern(fixed, open);
    }

    public boolean matches(List<String> path) {
        if (open ? path.size() < segments.size() : path.size() != segments.size()) {
            return false;
        }
        for (int i = 0; i < segments.size(); i++) {
            if (!segments.get(i).equals(ONE) && !segments.get(i).equals(path.get(i))) {
                return false;
            }
        }
        return true;
    }

    /** Whether this matches every path that the other does. */
    boolean covers(PathPattern other) {
        return (open || !other.open) && matches(other.segments);
    }

    /** Whether some path matches both. */
    public boolean overlaps(PathPattern other) {
        int common = Math.min(segments.size(), other.segments.size());
        for (int i = 0; i < common; i++) {
            String mine = segments.get(i);
            String theirs = other.segments.get(i);
            if (!mine.equals(ONE) && !theirs.equals(ONE) && !mine.equals(theirs)) {
                return false;
            }
        }
        return (open || segments.size() >= other.segments.size())
                && (other.open || other.segments.size() >= segments.size());
    }

    public boolean isOnePath() {
        return !open && !segments.contains(ONE);
    }

    @Override
    public String toString() {
        String fixed = "/" + String.join("/", segments);
        return open ? fixed + (segments.isEmpty() ? "" : "/") + ANY : fixed;
    }
}
