package dev.semel.spring.internal.context;

import dev.semel.Step;
import dev.semel.Steps;
import dev.semel.TransactionalWork;
import dev.semel.Work;
import dev.semel.spring.internal.tx.StepTransactions;
import org.jspecify.annotations.Nullable;

/** Runs steps so that Spring's own clients find the step's connection or downstream key. */
public record MethodSteps(Steps steps, StepTransactions transactions) {

    public <R extends @Nullable Object, X extends Exception> R run(Step.Database<R> step, TransactionalWork<R, X> work)
            throws X {
        return steps.run(step, transactions.around(work));
    }

    public <R extends @Nullable Object, X extends Exception> R run(Step.Outside<R> step, Work<R, X> work) throws X {
        return steps.run(step, inScope(work));
    }

    /** An undo runs after the method has returned, and so outside its scope. */
    public <R extends @Nullable Object, X extends Exception> void onUndo(
            Step.Database<R> step, TransactionalWork<R, X> work) {
        TransactionalWork<R, X> scoped = connection -> {
            try (CallScope.Exit scope = CallScope.transactional().enter()) {
                return work.run(connection);
            }
        };
        steps.onUndo(step, transactions.around(scoped));
    }

    public <R extends @Nullable Object, X extends Exception> void onUndo(Step.Outside<R> step, Work<R, X> work) {
        steps.onUndo(step, inScope(work));
    }

    private static <R extends @Nullable Object, X extends Exception> Work<R, X> inScope(Work<R, X> work) {
        return attempt -> {
            try (CallScope.Exit scope = CallScope.of(attempt).enter()) {
                return work.run(attempt);
            }
        };
    }
}
