package dev.semel.http.client;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.net.http.HttpHeaders;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Pattern;

/** Reads {@code Retry-After}: seconds, or a date in any of the three forms of RFC 9110, section 5.6.7. */
final class RetryAfter {
    /** Longer than any deadline, and short enough to add to. */
    private static final BigDecimal MAX_SECONDS = BigDecimal.valueOf(Integer.MAX_VALUE);

    /** The standard has no fractions, but rate limiters send them. */
    private static final Pattern SECONDS = Pattern.compile("[0-9]{1,100}(\\.[0-9]{0,100})?|\\.[0-9]{1,100}");

    private static final List<DateTimeFormatter> DATES = List.of(
            DateTimeFormatter.RFC_1123_DATE_TIME,
            inGmt("EEEE, dd-MMM-uu HH:mm:ss 'GMT'"),
            inGmt("EEE MMM ppd HH:mm:ss uuuu"));

    private RetryAfter() {}

    /** Returns the wait that the server asks for; zero if the header is missing, malformed or in the past. */
    static Duration in(HttpHeaders headers, Instant now) {
        String value = headers.firstValue("Retry-After").orElse("");
        if (SECONDS.matcher(value).matches()) {
            return Duration.ofSeconds(new BigDecimal(value)
                    .min(MAX_SECONDS)
                    .setScale(0, RoundingMode.CEILING)
                    .longValue());
        }
        // The date is by the server's clock, which may differ from ours.
        Instant serverNow = headers.firstValue("Date").flatMap(RetryAfter::date).orElse(now);
        return date(value)
                .filter(serverNow::isBefore)
                .map(then -> Duration.between(serverNow, then))
                .orElse(Duration.ZERO);
    }

    private static Optional<Instant> date(String text) {
        return text.isEmpty()
                ? Optional.empty()
                : DATES.stream().flatMap(format -> date(text, format).stream()).findFirst();
    }

    private static Optional<Instant> date(String text, DateTimeFormatter format) {
        try {
            return Optional.of(format.parse(text, Instant::from));
        } catch (DateTimeParseException anotherForm) {
            return Optional.empty();
        }
    }

    private static DateTimeFormatter inGmt(String pattern) {
        return DateTimeFormatter.ofPattern(pattern, Locale.US).withZone(ZoneOffset.UTC);
    }
}
