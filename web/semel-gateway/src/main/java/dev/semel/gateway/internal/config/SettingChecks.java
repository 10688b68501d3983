package dev.semel.gateway.internal.config;

import dev.semel.internal.Checks;
import java.time.Duration;

/** The builders' checks. Each throws {@link IllegalArgumentException}. */
public final class SettingChecks {
    private SettingChecks() {}

    public static Duration positive(String setting, Duration value) {
        return Checks.within(setting, value, Duration.ofMillis(1), Duration.ofHours(24));
    }

    public static Duration zeroOrMore(String setting, Duration value) {
        return Checks.within(setting, value, Duration.ZERO, Duration.ofHours(24));
    }

    public static void require(boolean condition, String message) {
        if (!condition) {
            throw new IllegalArgumentException(message);
        }
    }
}
