package dev.semel.gateway.internal.config;

import java.time.Duration;

/** The builders' checks. */
public final class SettingChecks {
    private static final Duration LONGEST = Duration.ofHours(24);

    private SettingChecks() {}

    public static Duration positive(String setting, Duration value) {
        require(value.compareTo(Duration.ofMillis(1)) >= 0, "The " + setting + " must be at least 1 ms");
        return zeroOrMore(setting, value);
    }

    public static Duration zeroOrMore(String setting, Duration value) {
        require(!value.isNegative(), "The " + setting + " must not be negative");
        require(value.compareTo(LONGEST) <= 0, "The " + setting + " must be at most 24 hours");
        return value;
    }

    public static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
