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
 * Decides what a handler's response means for its record. An adapter's work returns the result of {@link #record}, or
 * throws its exception. In both cases the first caller gets the handler's own response.
 */
public final class ResponseRecorder {
    private final HttpRules rules;
    private final StatusRules statuses;
    private final Redirects redirects;

    public ResponseRecorder(HttpRules rules) {
        this.rules = rules;
        this.statuses = new StatusRules(rules);
        this.redirects = new Redirects(rules);
    }

    /** Returns the exception that ends work which provably had no effect. The key becomes free. */
    public static Unrecorded nothingHappened(Attempt attempt, String why) {
        attempt.nothingHappened();
        return new Unrecorded(why);
    }

    /** Returns the exception that ends work which may have had its effect. The record is in doubt with this cause. */
    public static Unrecorded mayHaveHappened(Attempt attempt, String why) {
        attempt.markInDoubt(why);
        return new Unrecorded(why);
    }

    /** Returns the exception that ends the work of a handler that threw. */
    public static Throwable handlerThrew(Attempt attempt, Throwable thrown, HandlerReport report) {
        String doubt = report.doubt;
        if (report.hadNoEffect()) {
            attempt.nothingHappened();
            if (report.continuesElsewhere() || HandlerReport.meansContinuing(thrown)) {
                attempt.continuesElsewhere();
            }
        }
        return doubt == null ? thrown : mayHaveHappened(attempt, doubt);
    }

    /**
     * Returns what to store for this response.
     *
     * @param whole false if the adapter stopped buffering, so that the response has only the start of its body
     * @throws Unrecorded if the response says that nothing was done, or leaves the outcome unknown
     */
    public StoredResponse record(Attempt attempt, Request request, Response response, boolean whole) {
        int status = response.status();
        Optional<InnerRefusal> inner = whole ? InnerRefusal.in(response) : Optional.empty();
        if (inner.isPresent()) {
            return RefusedHeader.isNamedIn(response, request)
                    ? refusalOfThisRequest(attempt, inner.get(), response)
                    : refusalOfAnotherRequest(attempt, inner.get(), request, response);
        }
        if (statuses.isDeclined(response)) {
            throw nothingHappened(attempt, "the service declined with " + status);
        }
        if (statuses.isDoubtful(status)) {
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

    /** Does the same behind a filter, where the handler's report overrides the status. */
    public StoredResponse record(
            Attempt attempt, Request request, Response response, boolean whole, HandlerReport report, boolean form) {
        int status = response.status();
        String doubt = report.doubt;
        HandlerReport.HandledException handled = report.handled;
        if (doubt != null) {
            throw mayHaveHappened(attempt, doubt);
        }
        if (report.hadNoEffect()) {
            if (report.continuesElsewhere()) {
                attempt.continuesElsewhere();
            }
            throw nothingHappened(attempt, "the handler said that nothing happened");
        }
        if (handled != null && statuses.isDoubtfulAfterException(status, handled.handlerRan())) {
            // The exception's message is left out, because it may hold a secret.
            String type = handled.thrown().getClass().getName();
            throw mayHaveHappened(attempt, "the request threw " + type + ", which was answered with " + status);
        }
        if (!form) {
            // An annotation on the handler refuses before the handler runs, so it refuses this very request.
            boolean refused = handled != null && !handled.handlerRan() && isInnerRefusal(response);
            return record(attempt, request, refused ? RefusedHeader.named(response, request) : response, whole);
        }
        // No error frees a form's token, because a person who sees an error page is likely to reload it.
        if (statuses.isDoubtful(status) || isInnerRefusal(response)) {
            throw mayHaveHappened(attempt, "the handler answered " + status);
        }
        return stored(request, response, whole);
    }

    /** Returns whether this response rolls back transactional work, which frees its key. */
    public boolean rollsBack(Request request, Response response, HandlerReport report, boolean form) {
        return report.hadNoEffect()
                || statuses.rollsBack(response.status(), form)
                || redirects.asksToRepeat(request, response)
                || isInnerRefusal(response);
    }

    private static boolean isInnerRefusal(Response response) {
        return InnerRefusal.in(response).isPresent();
    }

    /** Returns the stored form of the response to this request, for a {@link Replay}, whatever its status means. */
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

    /** Returns the stored form of a response that needs no request, whatever its status means. */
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

    /** Stores only a final refusal, because the service may have acted before its own call was refused. */
    private StoredResponse refusalOfAnotherRequest(
            Attempt attempt, InnerRefusal inner, Request request, Response response) {
        if (!inner.problem().isFinal()) {
            throw mayHaveHappened(
                    attempt,
                    "the service passed on another request's refusal, "
                            + inner.problem().code());
        }
        return stored(request, response, true);
    }

    /** Frees the key unless the request may have run. That is safe, because the inner Semel still protects the key. */
    private static StoredResponse refusalOfThisRequest(Attempt attempt, InnerRefusal inner, Response response) {
        String why = "a Semel further in answered " + inner.problem().code();
        if (inner.problem() == Problem.OUTCOME_UNKNOWN) {
            throw mayHaveHappened(attempt, why);
        }
        if (inner.problem() == Problem.RESPONSE_NOT_STORED && StoredResponse.isFinalStatus(inner.firstStatus())) {
            return StoredResponse.notStored(
                    inner.firstStatus(), response.headers().first("Location"));
        }
        if (InnerRefusal.mayBeCarriedOut(inner.problem())) {
            attempt.continuesElsewhere();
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
