package dev.semel.gateway;

import java.time.Duration;

/** The builders' checks. */
final class Require {
    private static final Duration LONGEST = Duration.ofHours(24);

    private Require() {}

    static Duration positive(String setting, Duration value) {
        require(value.compareTo(Duration.ofMillis(1)) >= 0, "The " + setting + " must be at least 1 ms");
        return zeroOrMore(setting, value);
    }

    static Duration zeroOrMore(String setting, Duration value) {
        require(!value.isNegative(), "The " + setting + " must not be negative");
        require(value.compareTo(LONGEST) <= 0, "The " + setting + " must be at most 24 hours");
        return value;
    }

    static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
