package dev.semel.http.internal.setting;

import java.util.List;

/**
 * A set of paths. {@code *} matches any part of one segment, and a final {@code **} any number of segments, or none.
 *
 * @param segments without the final {@code **}
 * @param open whether the pattern ends with {@code **}
 */
public record PathPattern(List<String> segments, boolean open) {
    public static final PathPattern EVERYTHING = new PathPattern(List.of(), true);

    private static final String STAR = "*";
    private static final String OPEN_END = "/**";

    /**
     * Parses a pattern as a filter's settings write it. The gateway allows {@code *} only as a whole segment, and
     * normalizes both its patterns and its paths, so it parses its own.
     *
     * @throws IllegalArgumentException if the pattern is malformed
     */
    public static PathPattern forFilter(String text) {
        HiddenCharacters.refuseInPath("A path pattern", text);
        String fixed = withoutSuffix(text, OPEN_END);
        if (!text.startsWith("/") || fixed.contains("**") || fixed.contains("{") || fixed.contains("?")) {
            throw new IllegalArgumentException("The path pattern \"" + text + "\" must start with / and may have *"
                    + " within a segment and /** at its end, as in /orders/*/pay or /api/**");
        }
        return new PathPattern(split(withoutSuffix(fixed, "/")), text.endsWith(OPEN_END));
    }

    /** Matches a decoded path. Case counts. A trailing slash does not, because many frameworks ignore it. */
    public boolean matches(String path) {
        return (path.isEmpty() || path.startsWith("/"))
                && (matches(split(path)) || (path.endsWith("/") && matches(split(withoutSuffix(path, "/")))));
    }

    /** Matches the segments of a path. */
    public boolean matches(List<String> path) {
        if (open ? path.size() < segments.size() : path.size() != segments.size()) {
            return false;
        }
        for (int i = 0; i < segments.size(); i++) {
            if (!segmentMatches(segments.get(i), path.get(i))) {
                return false;
            }
        }
        return true;
    }

    /** Returns whether this matches every path that the other does. Only a wildcard matches the other's wildcards. */
    public boolean covers(PathPattern other) {
        return (open || !other.open) && matches(other.segments);
    }

    /** Does the same for the text of a filter's pattern, which is matched as a path, with its trailing slash. */
    public boolean covers(String other) {
        return (open || !other.endsWith(OPEN_END)) && matches(withoutSuffix(other, OPEN_END));
    }

    /** Returns whether some path matches both patterns. Here a {@code *} is a wildcard only as a whole segment. */
    public boolean overlaps(PathPattern other) {
        for (int i = 0; i < Math.min(segments.size(), other.segments.size()); i++) {
            String mine = segments.get(i);
            String theirs = other.segments.get(i);
            if (!mine.equals(STAR) && !theirs.equals(STAR) && !mine.equals(theirs)) {
                return false;
            }
        }
        return (open || segments.size() >= other.segments.size())
                && (other.open || other.segments.size() >= segments.size());
    }

    /** Returns whether the pattern has no wildcard. */
    public boolean isOnePath() {
        return !open && segments.stream().noneMatch(segment -> segment.contains(STAR));
    }

    @Override
    public String toString() {
        String fixed = "/" + String.join("/", segments);
        return open ? (segments.isEmpty() ? "" : fixed) + OPEN_END : fixed;
    }

    /** Finds each text between two stars at its first place. That never needs backtracking. */
    private static boolean segmentMatches(String pattern, String segment) {
        if (pattern.equals(STAR) || !pattern.contains(STAR)) {
            return pattern.equals(STAR) || pattern.equals(segment);
        }
        String[] texts = pattern.split("\\*", -1);
        int end = segment.startsWith(texts[0]) ? texts[0].length() : -1;
        for (int i = 1; i < texts.length - 1 && end >= 0; i++) {
            int found = segment.indexOf(texts[i], end);
            end = found < 0 ? -1 : found + texts[i].length();
        }
        return end >= 0 && segment.substring(end).endsWith(texts[texts.length - 1]);
    }

    private static List<String> split(String path) {
        return path.isEmpty() ? List.of() : List.of(path.substring(1).split("/", -1));
    }

    private static String withoutSuffix(String text, String suffix) {
        return text.endsWith(suffix) ? text.substring(0, text.length() - suffix.length()) : text;
    }
}
