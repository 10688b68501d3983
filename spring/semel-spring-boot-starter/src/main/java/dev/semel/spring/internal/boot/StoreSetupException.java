package dev.semel.spring.internal.boot;

/** The application gives Semel no store. */
final class StoreSetupException extends IllegalStateException {
    private final String problem;
    private final String advice;

    StoreSetupException(String problem, String advice) {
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
