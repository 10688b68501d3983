package dev.semel.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** Checks on what users pass in. Each returns its argument, or throws {@link IllegalArgumentException}. */
public final class Checks {
    private static final int MAX_NAME_BYTES = 100;
    private static final Duration MIN_LEASE = Duration.ofMillis(100);

    /** The longest that anything is kept or waited for. */
    public static final Duration CENTURY = Duration.ofDays(36_500);

    private Checks() {}

    /** The name of a namespace, an operation, a step or a lock. */
    public static String name(String what, @Nullable String name) {
        return identifier(what, name, MAX_NAME_BYTES);
    }

    /** Text that tells one thing from another, and so may be neither blank nor changed by being stored. */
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

    /** The term of a lease. */
    public static Duration lease(Duration lease) {
        return within("lease", lease, MIN_LEASE, Duration.ofDays(1));
    }

    /** A duration from {@code least} to {@code most}. */
    public static Duration within(String what, Duration value, Duration least, Duration most) {
        if (value.compareTo(least) < 0 || value.compareTo(most) > 0) {
            throw new IllegalArgumentException("The " + what + " must be from " + DurationText.format(least) + " to "
                    + DurationText.format(most) + ", not " + DurationText.format(value));
        }
        return value;
    }

    /** A number from {@code least} to {@code most}. */
    public static int within(String what, int value, int least, int most) {
        if (value < least || value > most) {
            throw new IllegalArgumentException(
                    "The " + what + " must be from " + least + " to " + most + ", not " + value);
        }
        return value;
    }
}
