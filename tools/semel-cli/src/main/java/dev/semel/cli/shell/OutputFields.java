package dev.semel.cli.shell;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import dev.semel.internal.Text;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** Named values, printed as aligned lines or as one JSON object. Names are in camel case. */
public final class OutputFields {
    /** Writes only ASCII, which is exact for a program and also safe in a terminal. */
    private static final JsonFactory JSON =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Map<String, Object> values = new LinkedHashMap<>();

    /** Adds entries whose values are strings, integers, booleans or lists of strings. */
    public OutputFields addAll(Map<String, ?> fields) {
        values.putAll(fields);
        return this;
    }

    /** Adds text, which may come from a user. */
    public OutputFields add(String name, String text) {
        values.put(name, text);
        return this;
    }

    /** Adds a number. Add a long as text, because JavaScript would round it. */
    public OutputFields add(String name, int number) {
        values.put(name, number);
        return this;
    }

    /** Adds a time. */
    public OutputFields add(String name, Instant time) {
        return add(name, Text.timestamp(time));
    }

    /** Prints one JSON object, or one line for each field. */
    public void print(Terminal terminal, boolean asJson) {
        (asJson ? List.of(json()) : lines()).forEach(terminal::println);
    }

    /** Returns one JSON object on one line. */
    public String json() {
        StringWriter line = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(line)) {
            json.writeStartObject();
            for (Map.Entry<String, Object> field : values.entrySet()) {
                if (field.getValue() instanceof List<?> items) {
                    json.writeArrayFieldStart(field.getKey());
                    for (Object item : items) {
                        json.writeObject(item);
                    }
                    json.writeEndArray();
                } else {
                    json.writeObjectField(field.getKey(), field.getValue());
                }
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return line.toString();
    }

    private List<String> lines() {
        int width = values.keySet().stream()
                .mapToInt(name -> label(name).length())
                .max()
                .orElse(1);
        String format = "%-" + width + "s  %s";
        return values.entrySet().stream()
                .map(field -> format.formatted(label(field.getKey()), Text.escape(text(field.getValue()))))
                .toList();
    }

    private static String text(Object value) {
        if (value instanceof List<?> items) {
            return items.isEmpty()
                    ? "none"
                    : items.stream().map(String::valueOf).collect(Collectors.joining(", "));
        }
        return value.toString();
    }

    private static String label(String name) {
        return name.replaceAll("[A-Z]", " $0").toLowerCase(Locale.ROOT);
    }
}
