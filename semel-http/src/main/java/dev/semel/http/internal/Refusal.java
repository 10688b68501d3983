package dev.semel.http.internal;

/** Ends a request with one of Semel's own problem responses. The message is the problem's detail. */
public final class Refusal extends RuntimeException {
    private final Problem problem;
    private final String detail;

    Refusal(Problem problem, String detail) {
        super(detail, null, false, false);
        this.problem = problem;
        this.detail = detail;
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
