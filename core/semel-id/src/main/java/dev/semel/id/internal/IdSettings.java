package dev.semel.id.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.DurationText;
import java.time.Duration;

/** Checks a setting, and refuses one that is out of range with the range that is valid. */
public final class IdSettings {

    public static final String DEFAULT_NAMESPACE = "default";
    public static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(5);

    /** Two names and a prefix fit into the 255 bytes that a store allows. */
    private static final int MAX_NAME_BYTES = 100;

    private IdSettings() {}

    public static <T extends Comparable<? super T>> T within(String setting, T value, T min, T max) {
        if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
            throw new IllegalArgumentException(
                    setting + " must be from " + show(min) + " to " + show(max) + ", not " + show(value) + ".");
        }
        return value;
    }

    public static Duration maxWait(Duration maxWait) {
        return within("maxWait", maxWait, Duration.ofMillis(1), Duration.ofMinutes(10));
    }

    public static String name(String setting, String name) {
        // Half a surrogate pair encodes as '?', which would make two names one.
        if (name.isBlank()
                || name.getBytes(UTF_8).length > MAX_NAME_BYTES
                || name.codePoints()
                        .anyMatch(c -> Character.isISOControl(c) || Character.getType(c) == Character.SURROGATE)) {
            throw new IllegalArgumentException(setting + " must be 1 to " + MAX_NAME_BYTES
                    + " bytes of UTF-8, not blank and without control characters.");
        }
        return name;
    }

    private static String show(Object value) {
        return value instanceof Duration duration ? DurationText.format(duration) : value.toString();
    }
}
