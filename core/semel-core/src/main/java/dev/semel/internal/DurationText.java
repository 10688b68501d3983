package dev.semel.internal;

import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Writes and reads a duration as a whole number with a unit, such as {@code 500ms}, {@code 30s} or {@code 7d}. */
public final class DurationText {
    private static final Pattern SYNTAX = Pattern.compile("(\\d{1,12}) ?(ms|s|m|h|d)");
    private static final long MINUTE = 60;
    private static final long HOUR = 60 * MINUTE;
    private static final long DAY = 24 * HOUR;

    /** Beyond this, a fraction of a second is left out, because the milliseconds may not fit in a long. */
    private static final long MAX_SECONDS_WITH_FRACTION = Long.MAX_VALUE / 1000 - 1;

    private DurationText() {}

    /** Returns the duration in the largest unit that holds it exactly, down to milliseconds. One day is {@code 24h}. */
    public static String format(Duration duration) {
        long seconds = duration.getSeconds();
        if (duration.getNano() != 0 && seconds > -MAX_SECONDS_WITH_FRACTION && seconds < MAX_SECONDS_WITH_FRACTION) {
            return duration.toMillis() + "ms";
        }
        if (seconds == 0 || seconds % MINUTE != 0) {
            return seconds + "s";
        }
        if (seconds % HOUR != 0) {
            return seconds / MINUTE + "m";
        }
        return seconds > DAY && seconds % DAY == 0 ? seconds / DAY + "d" : seconds / HOUR + "h";
    }

    /** Reads a duration in upper or lower case. Only 0 may have no unit. Returns empty for any other text. */
    public static Optional<Duration> parse(String text) {
        String plain = text.strip().toLowerCase(Locale.ROOT);
        Matcher matcher = SYNTAX.matcher(plain.equals("0") ? "0s" : plain);
        if (!matcher.matches()) {
            return Optional.empty();
        }
        long amount = Long.parseLong(matcher.group(1));
        return Optional.of(
                switch (matcher.group(2)) {
                    case "ms" -> Duration.ofMillis(amount);
                    case "s" -> Duration.ofSeconds(amount);
                    case "m" -> Duration.ofMinutes(amount);
                    case "h" -> Duration.ofHours(amount);
                    default -> Duration.ofDays(amount);
                });
    }
}
