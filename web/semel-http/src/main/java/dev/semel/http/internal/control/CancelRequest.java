package dev.semel.http.internal.control;

import dev.semel.Call;
import dev.semel.http.HttpRules;
import dev.semel.http.internal.admission.Admission;
import dev.semel.http.internal.admission.RecordReference;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.MediaType;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.ProblemException;
import dev.semel.http.internal.message.Request;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * A request to cancel a key. The answer "cancelled" promises that the request is refused whenever it arrives, so the
 * adapter must be sure which record that request would look for. If it is not, it refuses.
 *
 * @param path where the request was sent, still percent-encoded, or empty if it may be anywhere
 * @param methods those that the request may have had
 * @param keyHeader the header in which the request had its key, if the client says so
 */
public record CancelRequest(Optional<String> path, List<String> methods, Optional<String> keyHeader) {
    private static final List<String> ALL_METHODS = List.of("POST", "PUT", "PATCH", "DELETE");

    static CancelRequest of(ControlRequest control) {
        if (mayBeForged(control.request().headers())) {
            throw refusal("A page of another origin must send Content-Type: application/json with this request, so"
                    + " that the browser asks for permission first.");
        }
        if (control.key().startsWith("\"")) {
            throw Problem.KEY_INVALID.refusal("Nothing was cancelled. Write the key in the path without its quotes.");
        }
        if (!control.parameter("key").orElse(control.key()).equals(control.key())) {
            throw refusal("The key in the path is not the one in ?key=, so a proxy has changed the path. Have it pass"
                    + " the path on as it is, or use keys without slashes.");
        }
        Optional<String> path = control.parameter("path").map(target -> target.split("[?#]", 2)[0]);
        if (path.isPresent() && !path.get().matches("/[!-~\\x80-\\xff]*")) {
            throw refusal("Give ?path= the path that the request was sent to, such as /payments.");
        }
        Optional<String> method = control.parameter("method").map(name -> name.toUpperCase(Locale.ROOT));
        if (method.isPresent() && !Admission.canProtect(new Request(method.get(), "/", null, Headers.NONE))) {
            throw refusal("A key protects only a POST, PUT, PATCH or DELETE, so no other request can be stopped.");
        }
        return new CancelRequest(path, method.map(List::of).orElse(ALL_METHODS), control.parameter("header"));
    }

    /** Returns the refusal of a cancellation. The reason says what to do. */
    public static ProblemException refusal(String reason) {
        return Problem.REQUEST_INVALID.refusal("Nothing was cancelled. " + reason);
    }

    /** Returns the refusal for a request whose possible routes do not all treat its key alike. */
    public ProblemException ambiguous() {
        return refusal(
                path.isEmpty()
                        ? "Not every path has the same keys. Add ?path= with the path that the request was sent to."
                        : "Not every method has the same keys at this path. Add &method= with the request's method.");
    }

    /** Refuses if the request had its key in a header that these rules do not read, because it ran unprotected. */
    public void checkKeyHeader(HttpRules rules) {
        if (keyHeader.isPresent() && !keyHeader.get().equalsIgnoreCase(rules.keyHeader())) {
            throw refusal("This path reads its key from " + rules.keyHeader() + ", so the request was not protected.");
        }
    }

    /** Gives the call the reference of its request, by which operators and the check for changed keys place it. */
    public Call describe(Call call) {
        return call.reference(RecordReference.of(new Request(methods.get(0), path.orElse("/"), null, Headers.NONE)));
    }

    /**
     * Returns whether another site's page may have sent this with the user's cookies. Unlike a request with a key
     * header, a bare POST needs no preflight. One with a JSON media type does.
     */
    private static boolean mayBeForged(Headers headers) {
        if (MediaType.of(headers).essence().equals("application/json")) {
            return false;
        }
        String site = headers.first("Sec-Fetch-Site");
        if (site != null) {
            return !site.equals("same-origin") && !site.equals("none");
        }
        String origin = headers.first("Origin");
        return origin != null
                && Stream.of("Host", "X-Forwarded-Host")
                        .flatMap(name -> headers.tokens(name).stream())
                        .noneMatch(origin.replaceFirst("^https?://", "")::equalsIgnoreCase);
    }
}
