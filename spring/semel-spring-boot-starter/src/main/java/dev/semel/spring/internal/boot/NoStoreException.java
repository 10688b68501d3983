package dev.semel.spring.internal.boot;

/** The application gives Semel no store. */
final class NoStoreException extends IllegalStateException {
    private final String problem;
    private final String advice;

    NoStoreException(String problem, String advice) {
        super(problem + " " + advice);
        this.problem = problem;
        this.advice = advice;
    }

    String problem() {
        return problem;
    }

    String advice() {
        return advice;
    }
}
