package dev.semel.http.internal.message;

import dev.semel.internal.Text;
import java.util.Arrays;
import java.util.Optional;

/** Semel's own refusals, each written as an RFC 9457 problem with a stable {@code code}. */
public enum Problem {
    KEY_MISSING(400, "The idempotency key is missing", Retry.NEVER),
    KEY_INVALID(400, "The idempotency key is invalid", Retry.NEVER),
    REQUEST_INVALID(400, "The request cannot be forwarded", Retry.NEVER),
    KEY_NOT_FOUND(404, "The key has no record", Retry.NEVER),
    REQUEST_TIMEOUT(408, "The request came too slowly", Retry.SAFE),
    IN_PROGRESS(409, "The first request is still running", Retry.AFTER_DELAY),
    RESPONSE_NOT_STORED(410, "The response was not stored", Retry.NEVER),
    KEY_CANCELLED(410, "The key was cancelled", Retry.NEVER),
    UNDONE(410, "The request was undone", Retry.NEVER),
    REQUEST_TOO_LARGE(413, "The request is too large", Retry.NEVER),
    KEY_REUSED(422, "The key belongs to another request", Retry.NEVER),
    CREDENTIAL_CHANGED(422, "The key was used with another credential", Retry.NEVER),
    UPSTREAM_UNREACHABLE(502, "The service cannot be reached", Retry.SAFE),
    OUTCOME_UNKNOWN(502, "The outcome is unknown", Retry.UNSPECIFIED),
    STORE_UNAVAILABLE(503, "The idempotency store is unavailable", Retry.AFTER_DELAY),
    OVERLOADED(503, "The server is overloaded", Retry.AFTER_DELAY);

    /** The media type of every problem. */
    public static final String MEDIA_TYPE = "application/problem+json";

    /** The member of {@link #RESPONSE_NOT_STORED} that holds the first response's status. */
    public static final String FIRST_STATUS = "firstStatus";

    /** The status of {@link #OUTCOME_UNKNOWN} for the request that timed out. */
    private static final int TIMED_OUT = 504;

    private final int status;
    private final String title;
    private final Retry retry;

    Problem(int status, String title, Retry retry) {
        this.status = status;
        this.title = title;
        this.retry = retry;
    }

    /** Returns {@link #OUTCOME_UNKNOWN} with the status 504, for the request that timed out. */
    public static Response timedOut(String detail) {
        return OUTCOME_UNKNOWN.response(TIMED_OUT, detail, Headers.NONE, json -> {});
    }

    /** Returns the problem that a response with this {@code type} member and status is, if it is one of Semel's. */
    public static Optional<Problem> find(String type, int status) {
        return Arrays.stream(values())
                .filter(problem -> problem.status == status || (problem == OUTCOME_UNKNOWN && status == TIMED_OUT))
                .filter(problem -> problem.type().equals(type))
                .findAny();
    }

    /** Returns the {@code code} member, such as {@code key-reused}. */
    public String code() {
        return Text.kebabCase(this);
    }

    /** Returns the {@code type} member, which distinguishes Semel's problems from the application's. */
    public String type() {
        return "urn:semel:problem:" + code();
    }

    public int status() {
        return status;
    }

    /** Returns whether sending the request again would change nothing. */
    public boolean isFinal() {
        return retry == Retry.NEVER;
    }

    /** Returns this problem as an exception. The detail says what happened and what to do. */
    public ProblemException refusal(String detail) {
        return new ProblemException(this, detail, null);
    }

    /** Returns this problem as a response. The detail says what happened and what to do. */
    public Response response(String detail) {
        return response(status, detail, Headers.NONE, json -> {});
    }

    public Response response(int status, String detail, Headers extraHeaders, Json.Members extraMembers) {
        Body body = Json.object(json -> {
            json.writeStringField("type", type());
            json.writeStringField("title", title);
            json.writeNumberField("status", status);
            json.writeStringField("code", code());
            json.writeStringField("detail", detail);
            extraMembers.write(json);
            // Stripe's Node client takes a body without this object for a success.
            json.writeObjectFieldStart("error");
            json.writeStringField("type", status < 500 ? "idempotency_error" : "api_error");
            json.writeStringField("code", code());
            json.writeStringField("message", detail);
            json.writeEndObject();
        });
        Headers headers = extraHeaders.with("Content-Type", MEDIA_TYPE).with("Cache-Control", "no-store");
        return new Response(status, retry.addTo(headers), body, this);
    }

    /** Tells a client whether to retry. Stripe's clients read only their own header. */
    private enum Retry {
        NEVER,
        SAFE,
        AFTER_DELAY,
        UNSPECIFIED;

        Headers addTo(Headers headers) {
            return switch (this) {
                case NEVER -> headers.with("Stripe-Should-Retry", "false");
                case SAFE -> headers.with("Stripe-Should-Retry", "true");
                case AFTER_DELAY -> SAFE.addTo(headers).with("Retry-After", "1");
                case UNSPECIFIED -> headers;
            };
        }
    }
}
