package dev.semel.check.internal.checks;

import dev.semel.check.internal.http.Exchange;
import dev.semel.check.internal.http.JsonValues;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a response says, as named values: its {@code Location}, and each value of a JSON body or word of any other. What
 * changes from one response to the next without any effect is left out: times, request IDs, and the echo of the key.
 */
final class ResponseFields {
    private static final String LOCATION = "Location";
    private static final String PER_REQUEST =
            "(?:x[-_]?)?(?:req(?:uest)?|trace|span|correlation|ray|debug|log)[-_ ]?(?:uu)?id";
    private static final Pattern IGNORED = Pattern.compile("(?i)" + PER_REQUEST
            + "|trace(parent)?|nonce|_?csrf.*|(server[-_]?)?time(stamp)?|ts|now|uptime"
            + "|(duration|elapsed|took|latency|(response|processing)[-_]?time)[-_]?(ms|millis)?"
            + "|(is[-_]?|idempoten(t|cy)[-_]?)?(replay(ed)?|duplicate|cached)");
    private static final Pattern IGNORED_TEXT = Pattern.compile("(?i)\\b" + PER_REQUEST + "\\W{1,4}[\\w-]+");
    private static final Pattern TIME = Pattern.compile("(?:(\\d{4}-\\d\\d-\\d\\d)[T ]|(?<![\\w:]))"
            + "\\d\\d:\\d\\d:\\d\\d(?:[.,]\\d+)?(?:Z|[+-]\\d\\d:?\\d\\d)?");
    private static final Pattern EPOCH = Pattern.compile("(\\d{10})(?:\\d{3}){0,3}(?:\\.\\d+)?");
    private static final Pattern ID = Pattern.compile("(?i:(.*[-_])?(id|uuid|guid))|.*[a-z](Id|ID|Uuid)|" + LOCATION);
    private static final Pattern WORD = Pattern.compile("[^\\s<>\"'=&,;]+");
    private static final Pattern TOKEN = Pattern.compile("[\\w.+/=-]+");
    private static final long DAY_SECONDS = 86_400;

    private final Map<String, String> values = new LinkedHashMap<>();

    ResponseFields(Exchange exchange, String keyHeader) {
        Optional<String> key = exchange.request().header(keyHeader).map(k -> k.replace("\"", ""));
        UnaryOperator<String> withoutKey =
                text -> key.map(k -> text.replace(k, "KEY")).orElse(text);
        exchange.response().header(LOCATION).map(withoutKey).ifPresent(location -> values.put(LOCATION, location));
        String body = withoutKey.apply(exchange.response().body());
        List<JsonValues.Value> json = JsonValues.values(body);
        json.stream()
                .filter(value -> !value.token().isStructStart()
                        && !IGNORED.matcher(value.name()).matches())
                .forEach(value -> add(value.path().isEmpty() ? "the body" : value.path(), value.text()));
        if (json.isEmpty()) {
            Matcher word = WORD.matcher(withoutTimes(IGNORED_TEXT.matcher(body).replaceAll("")));
            for (int position = 1; word.find(); position++) {
                add("word " + position, word.group());
            }
        }
    }

    static Set<String> differences(Exchange one, Exchange other, String keyHeader) {
        return new ResponseFields(one, keyHeader).differingFrom(new ResponseFields(other, keyHeader));
    }

    /** Returns whether the field's name marks it as an ID. */
    static boolean isId(String field) {
        return ID.matcher(field.substring(field.lastIndexOf('/') + 1)).matches();
    }

    /** Lists the first few fields, for a sentence. */
    static String list(Collection<String> fields) {
        return fields.stream().limit(3).collect(Collectors.joining(", ")) + (fields.size() > 3 ? " and more" : "");
    }

    Optional<String> value(String field) {
        return Optional.ofNullable(values.get(field));
    }

    /** Returns the value with a mark in place of each number or code: "Created order #". */
    Optional<String> shape(String field) {
        return value(field)
                .map(text -> TOKEN.matcher(text)
                        .replaceAll(token -> token.group().chars().anyMatch(Character::isDigit) ? "#" : "$0"));
    }

    /** Returns the fields whose values differ, or that only one has. */
    Set<String> differingFrom(ResponseFields other) {
        return Stream.concat(values.keySet().stream(), other.values.keySet().stream())
                .filter(field -> !value(field).equals(other.value(field)))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private void add(String field, String value) {
        values.put(field, isId(field) ? value : withoutTimes(value));
    }

    private static String withoutTimes(String text) {
        Matcher epoch = EPOCH.matcher(text);
        boolean isNow = epoch.matches()
                && Math.abs(Long.parseLong(epoch.group(1)) - Instant.now().getEpochSecond()) < DAY_SECONDS;
        return isNow ? "TIME" : TIME.matcher(text).replaceAll(time -> isAnotherDay(time.group(1)) ? "$1" : "TIME");
    }

    /** A date that is not today's in any zone is not the current time, but state such as an expiry date. */
    private static boolean isAnotherDay(@Nullable String date) {
        LocalDate today = LocalDate.now(ZoneOffset.UTC);
        return date != null
                && Stream.of(today.minusDays(1), today, today.plusDays(1))
                        .noneMatch(day -> day.toString().equals(date));
    }
}
