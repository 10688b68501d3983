package dev.semel.http.internal.recording;

import dev.semel.http.internal.message.Json;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.Response;
import java.util.Optional;

/**
 * A refusal by another Semel behind this one, such as a filter behind the gateway.
 *
 * @param firstStatus the status that a {@code response-not-stored} carries, or 0
 */
record InnerRefusal(Problem problem, int firstStatus) {
    private static final int MAX_BYTES = 32 * 1024;

    /** Returns whether this refusal leaves a retry safe, although the request is running or may have been carried out. */
    static boolean mayBeCarriedOut(Problem problem) {
        return problem == Problem.IN_PROGRESS
                || problem == Problem.CREDENTIAL_CHANGED
                || problem == Problem.RESPONSE_NOT_STORED;
    }

    /** Returns the refusal if the response is a problem with one of Semel's types and that type's status. */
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
