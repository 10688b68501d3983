package dev.semel.id.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Checks;
import java.time.Duration;

/** The defaults and checks of the settings that Snowflake generators and sequences share. */
public final class IdSettings {
    public static final String DEFAULT_NAMESPACE = "default";
    public static final Duration DEFAULT_MAX_WAIT = Duration.ofSeconds(5);

    /** Two names and a prefix fit into the 255 bytes that a store allows. */
    private static final int MAX_NAME_BYTES = 100;

    private IdSettings() {}

    public static Duration maxWait(Duration maxWait) {
        return Checks.within("maxWait", maxWait, Duration.ofMillis(1), Duration.ofMinutes(10));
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
}
