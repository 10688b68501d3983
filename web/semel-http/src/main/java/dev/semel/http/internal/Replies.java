package dev.semel.http.internal;

import dev.semel.RefusedException;
import dev.semel.http.StoredResponse;
import java.util.concurrent.CompletionException;

/** The answers to requests that did not reach the handler. */
public final class Replies {
    private static final String NOT_STORED = "The first request with this key was carried out, but its response was"
            + " not stored. Do not repeat it with a new key: look up what it made instead.";

    private Replies() {}

    /** The first response as it was stored, or {@code response-not-stored}. */
    static Response replay(StoredResponse stored) {
        Headers headers = new Headers(stored.headers()).without(ResponseCoding.UNASKED, Redirects.LEADS_TO);
        return stored.isReplayable()
                ? new Response(stored.status(), headers.with(Headers.REPLAYED, "true"), Body.of(stored.body()))
                : notStored(stored.status(), headers, NOT_STORED);
    }

    /** Stands in for a replay that is compressed in a way which the retry does not accept. */
    static Response notAcceptable(Response replay) {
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

    /** The problem for this refusal's reason, with the refusal as its cause. */
    public static Refusal refusal(RefusedException refused) {
        return refusal(refused.reason()).causedBy(refused);
    }

    /** The problem for the failure of a stage if that is one of the engine's refusals, or else the failure itself. */
    public static Throwable refusalIn(Throwable failure) {
        Throwable cause = failure instanceof CompletionException ? failure.getCause() : failure;
        return cause instanceof RefusedException refused ? refusal(refused) : failure;
    }

    /** The problem that stands for one of the engine's refusals. */
    public static Refusal refusal(RefusedException.Reason reason) {
        return switch (reason) {
            case IN_PROGRESS ->
                Problem.IN_PROGRESS.refusal(
                        "The first request with this key is still running. Retry shortly with the same key.");
            case KEY_REUSED ->
                Problem.KEY_REUSED.refusal("This key was used for a request with another method, path, query, media"
                        + " type or body. Send that request unchanged, or use a new key for a new request.");
            case CREDENTIAL_CHANGED ->
                Problem.CREDENTIAL_CHANGED.refusal("This key was first sent with another credential, or with other"
                        + " headers or cookies that could be one, and that request may have been carried out. Retry with"
                        + " the first ones, or check what happened before you use a new key.");
            case IN_DOUBT ->
                Problem.OUTCOME_UNKNOWN.refusal("The first request with this key may or may not have been carried"
                        + " out. Do not repeat it with a new key. Retry later with the same key, or ask the service's"
                        + " operator to resolve it.");
            case RESULT_UNAVAILABLE -> Problem.RESPONSE_NOT_STORED.refusal(NOT_STORED);
            case STORE_UNAVAILABLE ->
                Problem.STORE_UNAVAILABLE.refusal(
                        "The idempotency store did not answer, so nothing ran. Retry shortly with the same key.");
            case OVERLOADED -> overloaded();
        };
    }

    /** The refusal of a request for which there is no room just now. */
    public static Refusal overloaded() {
        return Problem.OVERLOADED.refusal(
                "There is no room for this request just now, so nothing ran. Retry shortly with the same key.");
    }
}
