package dev.semel.http.internal.caller;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * A set of names in lower case. Each entry is a whole name, a {@code prefix*} or a {@code *suffix}. A star never
 * matches text that suggests an identity, so {@code x-datadog-*} does not match {@code x-datadog-user}.
 */
final class NamePatterns {
    private static final String[] SECRET_WORDS = """
            auth token secret sess jwt cert credential passw
            api-key apikey api_key access-key app-key appkey subscription-key""".split("\\s+");
    private static final String[] OWNER_WORDS =
            "user tenant account org identity principal customer merchant subject email".split(" ");

    private final Set<String> names = new HashSet<>();
    private final List<String> prefixes = new ArrayList<>();
    private final List<String> suffixes = new ArrayList<>();

    /** Reads entries that are separated by white space. A line that starts with {@code #} is a comment. */
    NamePatterns(String table) {
        table.lines()
                .filter(line -> !line.isBlank() && !line.startsWith("#"))
                .flatMap(line -> List.of(line.strip().split(" +")).stream())
                .forEach(this::add);
    }

    /** Returns whether a header or cookie with this name, in lower case, is likely to hold a secret. */
    static boolean suggestsSecret(String name) {
        return hasAny(name, SECRET_WORDS) || name.endsWith("sid");
    }

    /** Returns the entries that have no star. */
    Set<String> wholeNames() {
        return names;
    }

    boolean contains(String name) {
        if (names.contains(name)) {
            return true;
        }
        for (String prefix : prefixes) {
            if (name.startsWith(prefix) && isNeutral(name.substring(prefix.length()))) {
                return true;
            }
        }
        for (String suffix : suffixes) {
            if (name.endsWith(suffix) && !hasAny(name.substring(0, name.length() - suffix.length()), OWNER_WORDS)) {
                return true;
            }
        }
        return false;
    }

    private void add(String entry) {
        if (entry.endsWith("*")) {
            prefixes.add(entry.substring(0, entry.length() - 1));
        } else if (entry.startsWith("*")) {
            suffixes.add(entry.substring(1));
        } else {
            names.add(entry);
        }
    }

    private static boolean isNeutral(String text) {
        return !hasAny(text, SECRET_WORDS) && !hasAny(text, OWNER_WORDS);
    }

    private static boolean hasAny(String text, String[] words) {
        for (String word : words) {
            if (text.contains(word)) {
                return true;
            }
        }
        return false;
    }
}
