package dev.semel.check.internal.checks;

import com.fasterxml.jackson.core.JsonToken;
import dev.semel.check.internal.http.JsonValues;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One reading of the effects URL.
 *
 * @param isLength whether it is an array's length, which stops growing when a page is full
 */
public record EffectCount(long value, boolean isLength) {
    private static final Pattern WHOLE = Pattern.compile("-?\\d{1,18}");
    private static final Pattern TOTAL = Pattern.compile("(?i)/(meta/)?total([-_]?(count|items|elements))?");
    private static final Pattern COUNT = Pattern.compile("(?i)/(meta/)?count");
    private static final Pattern MEMBER = Pattern.compile("/[^/]*");

    /** Reads a number, an array's length, or an object's total, count, only array or only number. */
    public static Optional<EffectCount> in(String body) {
        List<JsonValues.Value> candidates = JsonValues.values(body).stream()
                .filter(value -> WHOLE.matcher(value.text()).matches())
                .toList();
        Predicate<JsonValues.Value> isMember = at(MEMBER);
        return Stream.<Predicate<JsonValues.Value>>of(
                        value -> value.path().isEmpty(),
                        at(TOTAL),
                        at(COUNT),
                        isMember.and(EffectCount::isArray),
                        isMember)
                .map(rule -> candidates.stream().filter(rule).toList())
                .filter(found -> found.size() == 1)
                .map(found -> new EffectCount(Long.parseLong(found.get(0).text()), isArray(found.get(0))))
                .findFirst();
    }

    /** Returns whether it may be the size of a page, which is usually a round number. */
    boolean mayBeAFullPage() {
        return isLength && value % 5 == 0;
    }

    private static Predicate<JsonValues.Value> at(Pattern path) {
        return value -> path.matcher(value.path()).matches();
    }

    private static boolean isArray(JsonValues.Value value) {
        return value.token() == JsonToken.START_ARRAY;
    }
}
