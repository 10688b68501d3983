package dev.semel.http.internal;

import org.jspecify.annotations.Nullable;

/** Ends a request with one of Semel's own problem responses. The message is the problem's detail. */
public final class Refusal extends RuntimeException {
    private final Problem problem;
    private final String detail;

    Refusal(Problem problem, String detail, @Nullable Throwable cause) {
        super(detail, cause, false, false);
        this.problem = problem;
        this.detail = detail;
    }

    /** This refusal with a cause, which is for the log and never for the client. */
    Refusal causedBy(Throwable cause) {
        return new Refusal(problem, detail, cause);
    }

    /** The kind of refusal. */
    public Problem problem() {
        return problem;
    }

    /** What the client is told. */
    public Response response() {
        return problem.response(detail);
    }
}
