package dev.semel.check.internal.http;

import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * The response to a request.
 *
 * @param status 0 if none arrived; the body then gives the reason
 */
public record Response(int status, List<Header> headers, String body) {
    public static final Pattern REPLAY_MARK = Pattern.compile("(x-)?idempoten(t|cy)-replay(ed)?");

    private static final Pattern SIGN_IN = Pattern.compile("(?i)log[-_]?in|sign[-_]?in|\\b(o?auth|sso\\b)");
    private static final Set<Integer> STOPPED_EARLY = Set.of(0, 401, 403, 407, 429);
    private static final String SEMEL_REQUEST_TIMEOUT = "urn:semel:problem:request-timeout";

    static Response none(String why) {
        return new Response(0, List.of(), why);
    }

    public Optional<String> header(String name) {
        return Header.find(headers, name);
    }

    public boolean arrived() {
        return status != 0;
    }

    public boolean isOk() {
        return status / 100 == 2;
    }

    /** Returns whether the work was done. A form says so with a redirect, unless that leads to a sign-in page. */
    public boolean isSuccess() {
        return isOk()
                || ((status == 302 || status == 303)
                        && header("Location")
                                .filter(SIGN_IN.asPredicate().negate())
                                .isPresent());
    }

    /** Returns whether it says that the work will be done later. */
    public boolean isDeferred() {
        return status == 202;
    }

    /** Returns whether the request may have been stopped before its key was looked at. */
    public boolean isStoppedEarly() {
        return STOPPED_EARLY.contains(status) || (status == 408 && !isDoubtful());
    }

    /**
     * Returns whether it is an error that may follow the effect. A 408 or a 499 may leave the handler running.
     * This is stricter than the rule in semel-http on purpose, because the endpoint may be built with anything.
     */
    public boolean isDoubtful() {
        return status >= 499 || (status == 408 && !member("type").equals(SEMEL_REQUEST_TIMEOUT));
    }

    /** Returns a top-level member of a JSON body, or the empty string. */
    public String member(String name) {
        return JsonValues.values(body).stream()
                .filter(value -> value.path().equals("/" + name))
                .map(JsonValues.Value::text)
                .findFirst()
                .orElse("");
    }

    /** Returns whether the endpoint read the request and refused it. */
    public boolean isRefusal() {
        return status / 100 == 4 && !isStoppedEarly() && !isDoubtful();
    }

    public boolean isNotFound() {
        return status == 404 || status == 410;
    }

    /** Returns whether the URL does not support the method. */
    public boolean isUnsupported() {
        return status == 404 || status == 405 || status == 501;
    }

    public boolean isMarkedAsReplay() {
        return headers.stream()
                .anyMatch(
                        header -> header.matches(REPLAY_MARK) && header.value().equalsIgnoreCase("true"));
    }

    /** Returns the status, or why there is none, in words that follow "got". */
    public String summary() {
        return arrived() ? String.valueOf(status) : "no answer (" + body + ")";
    }
}
