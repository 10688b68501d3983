package dev.semel.cli.shell;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Named values about one thing, to be shown to a person or as JSON. Names are in camel case, as JSON has them. */
public final class OutputFields {
    /** ASCII alone is exact for a program, and safe in a terminal too. */
    private static final JsonFactory JSON =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private final Map<String, Object> values = new LinkedHashMap<>();

    /** Adds text, which may be a user's. */
    public OutputFields add(String name, String text) {
        values.put(name, text);
        return this;
    }

    /** Adds a number. There is no form for a long, which JavaScript would round: add that as text. */
    public OutputFields add(String name, int number) {
        values.put(name, number);
        return this;
    }

    /** Adds a time. */
    public OutputFields add(String name, Instant time) {
        return add(name, Text.time(time));
    }

    /** One object on one line. */
    public String json() {
        StringWriter line = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(line)) {
            json.writeStartObject();
            for (Map.Entry<String, Object> fact : values.entrySet()) {
                json.writeObjectField(fact.getKey(), fact.getValue());
            }
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return line.toString();
    }

    /** A line for each fact, with the values lined up. */
    public List<String> lines() {
        int width = values.keySet().stream()
                .mapToInt(name -> label(name).length())
                .max()
                .orElse(1);
        String format = "%-" + width + "s  %s";
        return values.entrySet().stream()
                .map(fact -> format.formatted(
                        label(fact.getKey()), Text.escape(fact.getValue().toString())))
                .toList();
    }

    private static String label(String name) {
        return name.replaceAll("[A-Z]", " $0").toLowerCase(Locale.ROOT);
    }
}
