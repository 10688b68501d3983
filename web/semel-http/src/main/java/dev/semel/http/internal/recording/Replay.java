package dev.semel.http.internal.recording;

import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Body;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import java.util.function.LongPredicate;

/** A stored response and the retry that is to get it. */
public record Replay(StoredResponse stored, Request retry) {

    /** Returns whether the body must be unpacked for this retry, which takes time in proportion to its size. */
    public boolean needsUnpacking() {
        return stored.isReplayable()
                && stored.body().hasRemaining()
                && ResponseCoding.isUnreadable(new Headers(stored.headers()), retry.headers());
    }

    /**
     * Returns the first response in a coding that the retry accepts, or {@code response-not-stored}.
     *
     * @param reserve reserves this many bytes, if the body is unpacked
     * @throws ProblemException if there is no such room
     */
    public Response response(HttpRules rules, LongPredicate reserve) {
        Response replay = asStored();
        if (!needsUnpacking()) {
            return replay;
        }
        return ResponseCoding.unpack(replay, rules.maxResponseBytes(), reserve)
                .orElseGet(() -> retry.headers().first("Accept-Encoding") == null ? replay : notAcceptable(replay));
    }

    /** Returns the first response as it was stored, or {@code response-not-stored}. */
    private Response asStored() {
        // Version 0.1 stored session IDs.
        Headers headers = new Headers(stored.headers())
                .without(ResponseCoding.UNREQUESTED, Redirects.LEADS_TO)
                .withoutSessionIds();
        return stored.isReplayable()
                ? new Response(stored.status(), headers.with(Headers.REPLAYED, "true"), Body.of(stored.body()))
                : notStored(stored.status(), headers, ProblemException.NOT_STORED);
    }

    /** Returns the refusal for a replay that is compressed in a way which the retry does not accept. */
    private static Response notAcceptable(Response replay) {
        String location = replay.headers().first("Location");
        return notStored(
                replay.status(),
                location == null ? Headers.NONE : Headers.NONE.with("Location", location),
                "The first request with this key was carried out, but its response is stored only in a coding that"
                        + " this one does not accept. Send it with the same key and the first Accept-Encoding.");
    }

    private static Response notStored(int firstStatus, Headers headers, String detail) {
        Problem problem = Problem.RESPONSE_NOT_STORED;
        String location = headers.first("Location");
        return problem.response(problem.status(), detail, headers, json -> {
            json.writeNumberField(Problem.FIRST_STATUS, firstStatus);
            if (location != null) {
                json.writeStringField("location", location);
            }
        });
    }
}
