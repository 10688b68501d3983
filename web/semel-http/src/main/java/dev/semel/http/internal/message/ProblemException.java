package dev.semel.http.internal.message;

import dev.semel.RefusedException;
import dev.semel.internal.Causes;
import org.jspecify.annotations.Nullable;

/** Ends a request with one of Semel's own problem responses. The message is the problem's detail. */
public final class ProblemException extends RuntimeException {
    /** The detail of {@link Problem#RESPONSE_NOT_STORED}. */
    public static final String NOT_STORED = "The first request with this key was carried out, but its response was"
            + " not stored. Do not repeat it with a new key: look up what it made instead.";

    private final Problem problem;
    private final String detail;

    ProblemException(Problem problem, String detail, @Nullable Throwable cause) {
        super(detail, cause, false, false);
        this.problem = problem;
        this.detail = detail;
    }

    /** Returns the problem for the engine's refusal, with that refusal as its cause. */
    public static ProblemException of(RefusedException refused) {
        return of(refused.reason()).causedBy(refused);
    }

    /** Unwraps a stage's failure, and replaces one of the engine's refusals with its problem. */
    public static Throwable translate(Throwable failure) {
        Throwable cause = Causes.unwrap(failure);
        return cause instanceof RefusedException refused ? of(refused) : cause;
    }

    /** Returns the problem for this reason. */
    public static ProblemException of(RefusedException.Reason reason) {
        return switch (reason) {
            case KEY_CANCELLED ->
                Problem.KEY_CANCELLED.refusal(
                        "This key was cancelled before its request arrived, so nothing was carried"
                                + " out. Use a new key to try again.");
            case UNDONE ->
                Problem.UNDONE.refusal(
                        "The request with this key was accepted, and then an operator had its work undone."
                                + " It will not be carried out. Use a new key to try again.");
            case WORK_CONTINUES ->
                Problem.IN_PROGRESS.refusal(
                        "The request was accepted, and its work goes on. It has not failed, so do not"
                                + " repeat it with a new key. Retry shortly with the same key to get the result.");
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

    /** Returns the refusal of a request for which there is no memory or capacity now. */
    public static ProblemException overloaded() {
        return Problem.OVERLOADED.refusal(
                "There is no room for this request just now, so nothing ran. Retry shortly with the same key.");
    }

    /** Returns this refusal with a cause, which is for the log and never for the client. */
    ProblemException causedBy(Throwable cause) {
        return new ProblemException(problem, detail, cause);
    }

    public Problem problem() {
        return problem;
    }

    public Response response() {
        return problem.response(detail);
    }
}
