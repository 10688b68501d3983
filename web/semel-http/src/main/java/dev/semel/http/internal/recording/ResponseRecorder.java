package dev.semel.http.internal.recording;

import dev.semel.Attempt;
import dev.semel.http.HttpRules;
import dev.semel.http.StoredResponse;
import dev.semel.http.internal.message.Headers;
import dev.semel.http.internal.message.Problem;
import dev.semel.http.internal.message.Request;
import dev.semel.http.internal.message.Response;
import java.util.List;
import java.util.Optional;

/**
 * Says what a handler's response means for its record. An adapter's work returns what {@link #record} returns, or lets
 * its exception through; either way the first caller gets the handler's own response.
 */
public final class ResponseRecorder {
    private final HttpRules rules;
    private final Redirects redirects;

    /** Reads responses by these rules. */
    public ResponseRecorder(HttpRules rules) {
        this.rules = rules;
        this.redirects = new Redirects(rules);
    }

    /** Ends the work of a request that provably had no effect, which frees its key. */
    public static Unrecorded nothingHappened(Attempt attempt, String why) {
        attempt.nothingHappened();
        return new Unrecorded(why);
    }

    /** Ends the work of a request that may have had its effect, which leaves it in doubt with this cause. */
    public static Unrecorded mayHaveHappened(Attempt attempt, String why) {
        attempt.markInDoubt(why);
        return new Unrecorded(why);
    }

    /**
     * What to store for this response.
     *
     * @param whole false if the adapter stopped buffering, so that the response has only the start of its body
     * @throws Unrecorded if the response says that nothing was done, or leaves that open
     */
    public StoredResponse record(Attempt attempt, Request request, Response response, boolean whole) {
        int status = response.status();
        Optional<InnerRefusal> inner = whole ? InnerRefusal.in(response) : Optional.empty();
        if (inner.isPresent()) {
            return RefusedHeader.isNamedIn(response, request)
                    ? passOn(attempt, inner.get(), response)
                    : relayed(attempt, inner.get(), request, response);
        }
        boolean asksToWait = status == 503 && response.headers().first("Retry-After") != null;
        if (rules.declinedStatuses().contains(status) || (asksToWait && rules.declinesWithRetryAfter())) {
            throw nothingHappened(attempt, "the service declined with " + status);
        }
        if (rules.doubtfulStatuses().contains(status) || !StoredResponse.isFinalStatus(status)) {
            throw mayHaveHappened(attempt, "the service answered " + status);
        }
        if (redirects.asksToRepeat(request, response)) {
            throw nothingHappened(attempt, "the service redirected the request to another spelling of its target");
        }
        if (status == 409 && attempt.isRerun()) {
            throw mayHaveHappened(
                    attempt, "the service answered a rerun with 409, so an earlier attempt may still be running");
        }
        return stored(request, response, whole);
    }

    /** Whether this response undoes transactional work, which frees its key. */
    public boolean rollsBack(Request request, Response response) {
        return isUnfinished(request, response) || rules.declinedStatuses().contains(response.status());
    }

    /** Whether this response is no answer to the request, whatever the lists of statuses say. */
    public boolean isUnfinished(Request request, Response response) {
        return response.status() >= 500
                || Statuses.isAmbiguous(response.status())
                || redirects.asksToRepeat(request, response)
                || isInnerRefusal(response);
    }

    /** Whether this is a refusal by another Semel further in, of this request or another. */
    public static boolean isInnerRefusal(Response response) {
        return InnerRefusal.in(response).isPresent();
    }

    /** The response to this request as it is stored for a {@link Replay}, whatever its status means. */
    public StoredResponse stored(Request request, Response response, boolean whole) {
        int status = response.status();
        Headers headers =
                ResponseCoding.toStore(response.headers(), request.headers()).without(Redirects.LEADS_TO);
        String leadsTo = Redirects.leadsTo(request, response);
        if (leadsTo == null) {
            return stored(new Response(status, headers, response.body()), whole);
        }
        if (keepsBody(response, whole)) {
            return stored(new Response(status, headers.with(Redirects.LEADS_TO, leadsTo), response.body()), true);
        }
        // A redirect can be followed without its body.
        Headers location = new Headers(stored(response, whole).headers());
        return StoredResponse.of(
                status, location.with(Redirects.LEADS_TO, leadsTo).fields(), List.of());
    }

    /** The response as it is stored, whatever its status means. */
    public StoredResponse stored(Response response, boolean whole) {
        int status = response.status();
        return keepsBody(response, whole)
                ? StoredResponse.of(
                        status, response.headers().fields(), response.body().blocks())
                : StoredResponse.notStored(status, response.headers().first("Location"));
    }

    private boolean keepsBody(Response response, boolean whole) {
        return whole && rules.storesBody() && response.body().size() <= rules.maxResponseBytes();
    }

    /** The service may have acted before its own call was refused. Only a refusal that is final can be its answer. */
    private StoredResponse relayed(Attempt attempt, InnerRefusal inner, Request request, Response response) {
        if (!inner.problem().isFinal()) {
            throw mayHaveHappened(
                    attempt,
                    "the service passed on another request's refusal, "
                            + inner.problem().code());
        }
        return stored(request, response, true);
    }

    /** The inner Semel keeps guarding the key, so this one may free it whenever this request did not run there. */
    private static StoredResponse passOn(Attempt attempt, InnerRefusal inner, Response response) {
        String why = "a Semel further in answered " + inner.problem().code();
        if (inner.problem() == Problem.OUTCOME_UNKNOWN) {
            throw mayHaveHappened(attempt, why);
        }
        if (inner.problem() == Problem.RESPONSE_NOT_STORED && StoredResponse.isFinalStatus(inner.firstStatus())) {
            return StoredResponse.notStored(
                    inner.firstStatus(), response.headers().first("Location"));
        }
        throw nothingHappened(attempt, why);
    }

    /** Fails the work of a request that leaves no response to store. The message says why. */
    public static final class Unrecorded extends RuntimeException {
        private Unrecorded(String why) {
            super(why, null, false, false);
        }
    }
}
