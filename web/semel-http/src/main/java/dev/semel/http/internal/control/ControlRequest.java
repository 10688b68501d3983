package dev.semel.http.internal.control;

import dev.semel.Call;
import dev.semel.State;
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
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BiFunction;

/**
 * A request to a route under {@code /_semel/keys/}. An adapter parses it, says where its key could be, and sends the
 * answer. A status query may look in several places. A {@link CancelRequest} must name exactly one.
 */
public record ControlRequest(ControlRequest.Route route, String key, Request request) {
    /** The start of each route's path, which the percent-encoded key follows. */
    public static final String PREFIX = "/_semel/keys/";

    /** The routes. Each acts on one record, and answers with that record's state. */
    @SuppressWarnings("ImmutableEnumChecker") // The action has no state.
    enum Route {
        STATUS("GET", "", RecordAccess::status),
        CANCEL("POST", "/cancel", RecordAccess::cancel);

        private final String method;
        private final String suffix;
        private final BiFunction<RecordAccess, Call, CompletionStage<Status<StoredResponse>>> action;

        Route(
                String method,
                String suffix,
                BiFunction<RecordAccess, Call, CompletionStage<Status<StoredResponse>>> action) {
            this.method = method;
            this.suffix = suffix;
            this.action = action;
        }
    }

    /** A record that the key could name. */
    public record Candidate(RecordAccess records, Call call) {}

    /** A record's state without its response, so that no body waits in memory outside the budget. */
    private record Summary(State state, Optional<Integer> status) {}

    /**
     * Returns the control request, or empty if the request is for the application.
     *
     * @throws ProblemException if the key in the path is invalid
     */
    public static Optional<ControlRequest> parse(Request request) {
        if (!request.path().startsWith(PREFIX)) {
            return Optional.empty();
        }
        String rest = request.path().substring(PREFIX.length());
        for (Route route : Route.values()) {
            if (route.method.equals(request.method()) && rest.endsWith(route.suffix)) {
                String encoded = rest.substring(0, rest.length() - route.suffix.length());
                String key = KeyHeader.check(decode(encoded, Problem.KEY_INVALID, "The key in the path"));
                return Optional.of(new ControlRequest(route, key, request));
            }
        }
        return Optional.empty();
    }

    /**
     * Returns this request as a cancellation, or empty if it only reads.
     *
     * @throws ProblemException if it is a cancellation that must be refused wherever its key is
     */
    public Optional<CancelRequest> asCancel() {
        return route == Route.CANCEL ? Optional.of(CancelRequest.of(this)) : Optional.empty();
    }

    /**
     * Returns the first value of a query parameter, with one character for each byte.
     *
     * @throws ProblemException if it is not percent-encoded
     */
    public Optional<String> parameter(String name) {
        return Arrays.stream(Objects.requireNonNullElse(request.query(), "").split("&", -1))
                .filter(pair -> pair.startsWith(name + "="))
                .findFirst()
                .map(pair -> decode(pair.substring(name.length() + 1), Problem.REQUEST_INVALID, "The query"));
    }

    /**
     * Acts on each candidate, and returns the response. Pass a failure to {@link ProblemException#translate}: the store
     * may be unavailable, or several candidates may exist in different states.
     */
    public CompletionStage<Response> answer(List<Candidate> candidates) {
        List<CompletableFuture<Summary>> reads =
                candidates.stream().map(this::actOn).toList();
        return CompletableFuture.allOf(reads.toArray(CompletableFuture<?>[]::new))
                .thenApply(done -> response(reads.stream()
                        .map(CompletableFuture::join)
                        .filter(summary -> summary.state() != State.ABSENT)
                        .distinct()
                        .toList()));
    }

    private CompletableFuture<Summary> actOn(Candidate candidate) {
        return route.action
                .apply(candidate.records(), candidate.call())
                .thenApply(status -> new Summary(status.state(), status.result().map(StoredResponse::status)))
                .toCompletableFuture();
    }

    private static Response response(List<Summary> found) {
        if (found.size() > 1) {
            throw Problem.REQUEST_INVALID.refusal(
                    "Several routes have this key. Add ?path= with the path that the request was sent to.");
        }
        return switch (found.isEmpty() ? State.ABSENT : found.get(0).state()) {
            case CANCELLED, UNDONE -> response("cancelled", found.get(0));
            case RUNNING, QUEUED, PARKED -> response("running", found.get(0));
            case COMPLETED -> response("completed", found.get(0));
            case IN_DOUBT, INTERRUPTED -> response("in-doubt", found.get(0));
            case ABSENT ->
                Problem.KEY_NOT_FOUND.response("You have no record with this key. That does not mean that the request"
                        + " failed: send it again with the same key.");
        };
    }

    private static Response response(String state, Summary summary) {
        Body body = Json.object(json -> {
            json.writeStringField("state", state);
            if (summary.status().isPresent()) {
                json.writeNumberField("status", summary.status().get());
            }
        });
        return new Response(
                200, Headers.NONE.with("Content-Type", "application/json").with("Cache-Control", "no-store"), body);
    }

    private static String decode(String encoded, Problem problem, String what) {
        try {
            return URLDecoder.decode(encoded.replace("+", "%2B"), StandardCharsets.ISO_8859_1);
        } catch (IllegalArgumentException badEscape) {
            throw problem.refusal(what + " is not percent-encoded. Write each % as %25.");
        }
    }
}
