package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks the arguments that users give. Each method returns its argument, or throws {@link IllegalArgumentException}. */
public final class Checks {
    private static final int MAX_NAME_BYTES = 100;
    private static final Duration MIN_LEASE = Duration.ofMillis(100);

    /** The upper limit for every retention and wait. */
    public static final Duration CENTURY = Duration.ofDays(36_500);

    private Checks() {}

    /** Checks the name of a namespace, an operation, a step or a lock. */
    public static String name(String what, @Nullable String name) {
        return identifier(what, name, MAX_NAME_BYTES);
    }

    /** Checks text that identifies something. It must not be blank, and UTF-8 must be able to store it unchanged. */
    public static String identifier(String what, @Nullable String text, int maxBytes) {
        if (text == null || text.codePoints().allMatch(c -> Character.isWhitespace(c) || Character.isSpaceChar(c))) {
            throw new IllegalArgumentException("The " + what + " is " + (text == null ? "missing" : "blank"));
        }
        if (text.codePoints().anyMatch(c -> Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException("The " + what + " holds half of a surrogate pair, so it is not text");
        }
        int bytes = text.getBytes(UTF_8).length;
        if (bytes > maxBytes) {
            throw new IllegalArgumentException(
                    "The " + what + " has " + bytes + " bytes in UTF-8, and the limit is " + maxBytes);
        }
        return text;
    }

    /** Checks the length of a lease. */
    public static Duration lease(Duration lease) {
        return within("lease", lease, MIN_LEASE, Duration.ofDays(1));
    }

    /** Checks that a duration, a number or a time is from {@code min} to {@code max}. */
    public static <T extends Comparable<? super T>> T within(String what, T value, T min, T max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new IllegalArgumentException(
                    "The " + what + " must be from " + show(min) + " to " + show(max) + ", not " + show(value));
        }
        return value;
    }

    private static String show(Object value) {
        return value instanceof Duration duration ? DurationText.format(duration) : value.toString();
    }
}
