package dev.semel.http.internal.recording;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.semel.Resolution;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Json;
import dev.semel.http.internal.message.Response;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Parses a resolver's answer about a request that is in doubt. */
public final class ResolverAnswer {
    /** The size of the largest answer. */
    public static final int MAX_BYTES = 1024 * 1024;

    private final JsonParser json;
    private final List<Map.Entry<String, String>> headers = new ArrayList<>();
    private String outcome = "";
    private int status;
    private String body = "";

    private ResolverAnswer(JsonParser json) {
        this.json = json;
    }

    /**
     * Returns the resolution that the answer states.
     *
     * @throws IllegalArgumentException if it states none, so that the outcome is still unknown. The message says why
     *     and never quotes the answer.
     */
    public static Resolution<StoredResponse> read(Response answer, HttpRules rules) {
        require(answer.status() == 200, "its status is " + answer.status() + ", not 200");
        require(answer.body().size() <= MAX_BYTES, "it is larger than 1 MiB");
        try (JsonParser json = Json.parser(answer.body())) {
            json.enable(JsonParser.Feature.STRICT_DUPLICATE_DETECTION);
            return new ResolverAnswer(json).resolution(rules);
        } catch (IOException e) {
            // The exception is not kept as the cause, because causes are logged and its message quotes the answer.
            throw new IllegalArgumentException("it is not valid JSON, or repeats a name");
        }
    }

    private Resolution<StoredResponse> resolution(HttpRules rules) throws IOException {
        require(json.nextToken() == JsonToken.START_OBJECT, "it is not a JSON object");
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (json.nextToken() != JsonToken.VALUE_NULL) {
                readMember(name);
            }
        }
        require(json.nextToken() == null, "something follows the JSON object");
        if (outcome.equals("not-happened")) {
            return Resolution.notHappened();
        }
        require(outcome.equals("happened"), "its outcome is neither happened nor not-happened");
        require(status != 0, "it says happened but has no status");
        return Resolution.happened(
                rules.storesBody()
                        ? StoredResponse.of(status, headers, body.getBytes(StandardCharsets.UTF_8))
                        : StoredResponse.notStored(status, new Headers(headers).first("Location")));
    }

    private void readMember(String name) throws IOException {
        switch (name) {
            case "outcome" -> outcome = string("its outcome");
            case "body" -> body = string("its body");
            case "headers" -> readHeaders();
            case "status" -> {
                require(json.hasToken(JsonToken.VALUE_NUMBER_INT), "its status is not a whole number");
                status = json.getIntValue();
            }
            default -> json.skipChildren();
        }
    }

    private void readHeaders() throws IOException {
        require(json.hasToken(JsonToken.START_OBJECT), "its headers are not an object");
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            if (json.nextToken() != JsonToken.START_ARRAY) {
                headers.add(Map.entry(name, string("a header's value")));
                continue;
            }
            while (json.nextToken() != JsonToken.END_ARRAY) {
                headers.add(Map.entry(name, string("a header's value")));
            }
        }
    }

    private String string(String what) throws IOException {
        require(json.hasToken(JsonToken.VALUE_STRING), what + " is not a string");
        return json.getText();
    }

    private static void require(boolean condition, String otherwise) {
        if (!condition) {
            throw new IllegalArgumentException(otherwise);
        }
    }
}
