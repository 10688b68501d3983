package dev.semel.check.internal.checks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.fasterxml.jackson.core.JsonToken;
import dev.semel.check.internal.http.JsonValues;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Changes one character of a body, so that it asks for something else and is still valid. It prefers an amount to any
 * other number, and a number to text. It never changes an ID, because the changed request is really carried out.
 */
public final class ChangedBody {
    private static final Pattern AMOUNT = Pattern.compile("(?i).*(amount|quantity|qty|price|total|cents).*");
    private static final Pattern FREE_TEXT =
            Pattern.compile("(?i).*(description|note|memo|comment|message|text|title|name).*");
    private static final Pattern IDENTIFYING = Pattern.compile(
            "(?i)to|from|.*(account|iban|phone|mail|recipient|customer|user|card|number|token|passw).*");
    private static final Pattern NUMBER = Pattern.compile("-?\\d+(\\.\\d+)?");
    private static final Pattern PLAIN = Pattern.compile("[\\w .-]*[a-zA-Z0-9]");
    private static final List<Pattern> NAMED_VALUES = List.of(
            Pattern.compile("; name=\"([^\"\\r\\n]*)\"\\r\\n\\r\\n([^\\r\\n]*)"),
            Pattern.compile("<([\\w:-]++)[^<>]*+>([^<>]++)(?=</)"),
            Pattern.compile("(?:^|&)([^=&\\s]++)=([^&]*)"),
            Pattern.compile("\\A()([\\w .-]++)"));

    /** A value, and where it begins in the body. */
    private record Value(String name, String text, int start) {
        int rank() {
            if (NUMBER.matcher(text).matches()) {
                return AMOUNT.matcher(name).matches() ? 0 : 2;
            }
            return FREE_TEXT.matcher(name).matches() ? 1 : 3;
        }
    }

    private ChangedBody() {}

    public static Optional<byte[]> of(byte[] body) {
        // In Latin-1 every byte is one char, so places in the text are places in the body.
        String text = new String(body, ISO_8859_1);
        return valuesIn(text)
                .filter(value -> !ResponseFields.isId(value.name())
                        && !IDENTIFYING.matcher(value.name()).matches())
                .min(Comparator.comparingInt(Value::rank))
                .flatMap(value -> placeToChange(text, value))
                .map(place -> {
                    byte[] changed = body.clone();
                    changed[place] = (byte) neighbour(text.charAt(place));
                    return changed;
                });
    }

    private static Stream<Value> valuesIn(String body) {
        List<JsonValues.Value> json = JsonValues.values(body);
        Stream<Value> values = json.isEmpty()
                ? NAMED_VALUES.stream()
                        .map(pattern -> pattern.matcher(body)
                                .results()
                                .map(found -> new Value(found.group(1), found.group(2), found.start(2)))
                                .toList())
                        .filter(found -> !found.isEmpty())
                        .limit(1)
                        .flatMap(List::stream)
                : json.stream().flatMap(ChangedBody::valueOf);
        return values.filter(value -> placeToChange(body, value).isPresent());
    }

    /** An item of an array takes the array's name, in the singular. */
    private static Stream<Value> valueOf(JsonValues.Value value) {
        String path = value.path().replaceFirst("s?(/\\d+)+$", "");
        String name = path.substring(path.lastIndexOf('/') + 1);
        if (value.token() == JsonToken.VALUE_STRING) {
            return Stream.of(new Value(name, value.text(), value.start() + 1));
        }
        return value.token().isNumeric() ? Stream.of(new Value(name, value.text(), value.start())) : Stream.empty();
    }

    /** Returns the place of the last letter or digit before any escape or other special character. */
    private static Optional<Integer> placeToChange(String body, Value value) {
        Matcher plain = PLAIN.matcher(body)
                .region(value.start(), value.start() + value.text().length());
        return plain.lookingAt() ? Optional.of(plain.end() - 1) : Optional.empty();
    }

    private static char neighbour(char c) {
        return (char) (c == '9' || c == 'z' || c == 'Z' ? c - 1 : c + 1);
    }
}
