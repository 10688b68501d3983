package dev.semel.spring.internal.boot;

/** The application's settings do not give Semel a store that it can use. */
final class StoreSetupException extends IllegalStateException {
    final String problem;
    final String advice;

    StoreSetupException(String problem, String advice) {
        super(problem + " " + advice);
        this.problem = problem;
        this.advice = advice;
    }
}
