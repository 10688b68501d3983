package dev.semel.spring.internal.value;

import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.OffsetTime;
import java.time.ZonedDateTime;
import java.util.Calendar;
import java.util.Date;
import java.util.Map;
import java.util.function.Function;

/** Recognizes a time in a mapper's text, which differs from {@code toString()} in the zeros that it writes. */
final class TimeValues {
    private static final Map<String, Function<String, Object>> PARSERS = Map.of(
            LocalDateTime.class.getName(), LocalDateTime::parse,
            LocalTime.class.getName(), LocalTime::parse,
            OffsetDateTime.class.getName(), OffsetDateTime::parse,
            OffsetTime.class.getName(), OffsetTime::parse,
            ZonedDateTime.class.getName(), ZonedDateTime::parse,
            Date.class.getName(), Instant::parse,
            Calendar.class.getName(), Instant::parse);

    private TimeValues() {}

    /** Returns whether the first value is a time, and the text gives exactly the same time. */
    static boolean readsBackAs(ValueNode.Text first, String text) {
        Function<String, Object> parser = first.type() == null ? null : PARSERS.get(first.type());
        try {
            return parser != null && parser.apply(text).toString().equals(first.value());
        } catch (DateTimeException e) {
            return false;
        }
    }
}
