package dev.semel.http.internal.recording;

import dev.semel.http.internal.message.Json;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.Response;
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
        return Problem.find(Json.member(response.body(), "type"), response.status())
                .map(problem -> {
                    String first = Json.member(response.body(), Problem.FIRST_STATUS);
                    return new InnerRefusal(problem, first.matches("[0-9]{3}") ? Integer.parseInt(first) : 0);
                });
    }
}
