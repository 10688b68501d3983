package dev.semel.http.internal.admission;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Json;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.setting.JsonPointer;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** Reads the key from a JSON body, whatever its media type says: some senders of webhooks call theirs plain text. */
public final class BodyKey {
    private final String pointer;
    private final List<String> steps;

    /**
     * Takes the JSON Pointer to the key.
     *
     * @throws IllegalArgumentException if it is malformed
     */
    public BodyKey(String pointer) {
        this.pointer = pointer;
        this.steps = JsonPointer.parse(pointer).steps();
    }

    public String pointer() {
        return pointer;
    }

    /** Returns the key. A body that claims to be JSON and cannot be parsed may have one, so it is refused. */
    public Optional<String> read(Headers headers, Body body) {
        Set<String> keys = new HashSet<>();
        try (JsonParser json = Json.parser(body)) {
            if (json.nextToken() != null) {
                collect(json, 0, keys);
            }
            if (!keys.isEmpty() && json.nextToken() != null) {
                throw several("a series of several documents");
            }
        } catch (IOException notJson) {
            if (keys.isEmpty() && MediaType.of(headers).essence().endsWith("json")) {
                throw unreadable();
            }
        }
        return keys.stream().findAny();
    }

    private ProblemException unreadable() {
        return Problem.KEY_INVALID.refusal("The key is at " + pointer
                + " in the body, which cannot be read. Send well-formed JSON in UTF-8, uncompressed.");
    }

    private ProblemException several(String what) {
        return Problem.KEY_INVALID.refusal("The key at " + pointer + " is in " + what + ", and one entry's ID cannot"
                + " stand for the others. Send one entry in each request, or take the key from an ID of the whole"
                + " batch.");
    }

    private void collect(JsonParser json, int depth, Set<String> keys) throws IOException {
        if (depth == steps.size()) {
            add(json, keys);
        } else if (json.currentToken() == JsonToken.START_OBJECT) {
            for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
                json.nextToken();
                follow(name, json, depth, keys);
            }
        } else if (json.currentToken() == JsonToken.START_ARRAY) {
            collectFromArray(json, depth, keys);
        }
    }

    /** Refuses an array of several entries. Two batches with the same first entry would count as one request. */
    private void collectFromArray(JsonParser json, int depth, Set<String> keys) throws IOException {
        String step = steps.get(depth);
        if (step.isEmpty() || !step.chars().allMatch(c -> c >= '0' && c <= '9')) {
            json.skipChildren();
            return;
        }
        try {
            if (json.nextToken() != JsonToken.END_ARRAY) {
                follow("0", json, depth, keys);
                if (json.nextToken() != JsonToken.END_ARRAY) {
                    throw several("an array of several entries");
                }
            }
        } catch (IOException mayHaveMore) {
            if (keys.isEmpty()) {
                throw mayHaveMore;
            }
            throw unreadable();
        }
    }

    private void follow(String step, JsonParser json, int depth, Set<String> keys) throws IOException {
        if (step.equals(steps.get(depth))) {
            collect(json, depth + 1, keys);
        } else {
            json.skipChildren();
        }
    }

    private void add(JsonParser json, Set<String> keys) throws IOException {
        switch (json.currentToken()) {
            case VALUE_NULL -> {}
            case VALUE_STRING, VALUE_NUMBER_INT -> keys.add(KeyHeader.check(json.getText()));
            default ->
                throw Problem.KEY_INVALID.refusal(
                        "The key at " + pointer + " in the body must be a string or a whole number.");
        }
        if (keys.size() > 1) {
            throw Problem.KEY_INVALID.refusal("The body has two different keys at " + pointer + ". Send one.");
        }
    }
}
