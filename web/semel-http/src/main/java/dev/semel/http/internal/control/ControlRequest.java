package dev.semel.http.internal.control;

import dev.semel.Status;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.admission.KeyHeader;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Json;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Objects;
import java.util.Optional;

/** {@code GET /_semel/keys/{key}}, by which a caller learns what became of its own request. */
public final class ControlRequest {
    private static final String PREFIX = "/_semel/keys/";

    private ControlRequest() {}

    /**
     * The key that the request asks about, or empty if it is not for this route.
     *
     * @throws ProblemException if no request could have had that key
     */
    public static Optional<String> key(Request request) {
        if (!request.method().equals("GET") || !request.path().startsWith(PREFIX)) {
            return Optional.empty();
        }
        String encoded = request.path().substring(PREFIX.length()).replace("+", "%2B");
        try {
            return Optional.of(KeyHeader.check(URLDecoder.decode(encoded, StandardCharsets.ISO_8859_1)));
        } catch (IllegalArgumentException badEscape) {
            throw Problem.KEY_INVALID.refusal("The key in the path is not percent-encoded. Write each % as %25.");
        }
    }

    /**
     * The first value of a query parameter, with one character for each byte.
     *
     * @throws ProblemException if it is not percent-encoded
     */
    public static Optional<String> parameter(Request request, String name) {
        try {
            return Arrays.stream(Objects.requireNonNullElse(request.query(), "").split("&", -1))
                    .filter(pair -> pair.startsWith(name + "="))
                    .map(pair -> pair.substring(name.length() + 1).replace("+", "%2B"))
                    .map(value -> URLDecoder.decode(value, StandardCharsets.ISO_8859_1))
                    .findFirst();
        } catch (IllegalArgumentException badEscape) {
            throw Problem.REQUEST_INVALID.refusal("The query is not percent-encoded. Write each % as %25.");
        }
    }

    /** The route's answer. */
    public static Response response(Status<StoredResponse> status) {
        return switch (status.state()) {
            case RUNNING -> found("running", status);
            case COMPLETED -> found("completed", status);
            case IN_DOUBT, INTERRUPTED -> found("in-doubt", status);
            case ABSENT ->
                Problem.KEY_NOT_FOUND.response("You have no record with this key. That does not mean that the request"
                        + " failed: send it again with the same key.");
        };
    }

    private static Response found(String state, Status<StoredResponse> status) {
        Body body = Json.object(json -> {
            json.writeStringField("state", state);
            if (status.result().isPresent()) {
                json.writeNumberField("status", status.result().get().status());
            }
        });
        return new Response(
                200, Headers.NONE.with("Content-Type", "application/json").with("Cache-Control", "no-store"), body);
    }
}
