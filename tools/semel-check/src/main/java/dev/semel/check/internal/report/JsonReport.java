package dev.semel.check.internal.report;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;

/** Writes a report as JSON, for programs. */
public final class JsonReport {
    private static final JsonFactory JSON =
            JsonFactory.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();

    private JsonReport() {}

    public static String of(RunResult run) {
        StringWriter text = new StringWriter();
        try (JsonGenerator json = JSON.createGenerator(text)) {
            json.writeStartObject();
            json.writeStringField("target", run.target());
            json.writeStringField("verdict", CheckResult.word(run.verdict()));
            json.writeNumberField("requests", run.requests());
            json.writeArrayFieldStart("findings");
            for (CheckResult result : run.checks()) {
                write(result, json);
            }
            json.writeEndArray();
            json.writeEndObject();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return text.toString();
    }

    private static void write(CheckResult result, JsonGenerator json) throws IOException {
        json.writeStartObject();
        json.writeStringField("check", result.check());
        json.writeStringField("verdict", CheckResult.word(result.verdict()));
        json.writeStringField("reason", result.reason());
        json.writeArrayFieldStart("evidence");
        for (String line : result.evidence()) {
            json.writeString(line);
        }
        json.writeEndArray();
        json.writeEndObject();
    }
}
