package dev.semel.http.internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.util.Arrays;
import java.util.Optional;

/**
 * A refusal by another Semel further in, such as a filter behind the gateway.
 *
 * @param firstStatus the status that a {@code response-not-stored} carries, or 0
 */
record InnerRefusal(Problem problem, int firstStatus) {
    private static final int MAX_BYTES = 32 * 1024;

    /** Recognises a problem whose type is one of Semel's and whose status goes with that type. */
    static Optional<InnerRefusal> in(Response response) {
        if (response.status() < 400
                || response.body().size() > MAX_BYTES
                || !MediaType.of(response.headers()).essence().equals(Problem.MEDIA_TYPE)) {
            return Optional.empty();
        }
        try (JsonParser json = Json.parser(response.body())) {
            return json.nextToken() == JsonToken.START_OBJECT ? read(json, response.status()) : Optional.empty();
        } catch (IOException notJson) {
            return Optional.empty();
        }
    }

    private static Optional<InnerRefusal> read(JsonParser json, int status) throws IOException {
        String type = "";
        int firstStatus = 0;
        for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
            JsonToken value = json.nextToken();
            if (name.equals("type") && value == JsonToken.VALUE_STRING) {
                type = json.getText();
            } else if (name.equals(Problem.FIRST_STATUS) && value == JsonToken.VALUE_NUMBER_INT) {
                firstStatus = json.getIntValue();
            }
            json.skipChildren();
        }
        int carried = firstStatus;
        return named(type, status).map(problem -> new InnerRefusal(problem, carried));
    }

    private static Optional<Problem> named(String type, int status) {
        return Arrays.stream(Problem.values())
                .filter(problem -> problem.type().equals(type))
                .filter(problem -> problem.status() == status
                        || (problem == Problem.OUTCOME_UNKNOWN && status == Problem.TIMED_OUT))
                .findAny();
    }
}
