package dev.semel.servlet;

import dev.semel.http.internal.setting.HiddenCharacters;
import java.util.Arrays;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A set of paths within the application. A trailing slash makes no difference, since to many frameworks it makes none. */
record PathPattern(String text, Pattern regex) {

    static PathPattern of(String pattern) {
        HiddenCharacters.refuseInPath("A path pattern", pattern);
        boolean subtree = pattern.endsWith("/**");
        String fixed = subtree ? pattern.substring(0, pattern.length() - "/**".length()) : pattern;
        if (!pattern.startsWith("/") || fixed.contains("**") || fixed.matches("(?s).*[{?].*")) {
            throw new IllegalArgumentException("The path pattern \"" + pattern + "\" must start with / and may have *"
                    + " within a segment and /** at its end, as in /orders/*/pay or /api/**");
        }
        String regex = Arrays.stream(fixed.replaceFirst("/$", "").split("\\*", -1))
                .map(Pattern::quote)
                .collect(Collectors.joining("[^/]*"));
        return new PathPattern(pattern, Pattern.compile(regex + (subtree ? "(/.*)?" : "/?"), Pattern.DOTALL));
    }

    /** Whether every path of the other is one of these. Only a wildcard can match the other's wildcards as text. */
    boolean covers(PathPattern other) {
        return other.text.endsWith("/**")
                ? text.endsWith("/**") && matches(other.text.substring(0, other.text.length() - "/**".length()))
                : matches(other.text);
    }

    boolean matches(String path) {
        return regex.matcher(path).matches();
    }
}
