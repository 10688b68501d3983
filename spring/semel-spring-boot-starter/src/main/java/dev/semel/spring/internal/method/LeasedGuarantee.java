package dev.semel.spring.internal.method;

import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.SteppedOperation;
import dev.semel.spring.internal.context.CallScope;
import dev.semel.spring.internal.context.InDoubtMarker;
import dev.semel.spring.internal.context.MethodSteps;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.aopalliance.intercept.MethodInterceptor;
import org.aopalliance.intercept.MethodInvocation;
import org.jspecify.annotations.Nullable;

/**
 * Runs a method under a lease. The method's own transaction, if it has one, is inside the lease, so that the record is
 * completed only after that commit.
 *
 * @param inOpenTransaction whether a call made now could be rolled back after its record has been completed
 * @param body runs the method, with its transaction
 */
record LeasedGuarantee(
        MethodDeclaration declaration, BooleanSupplier inOpenTransaction, MethodInterceptor body, Form form)
        implements Guarantee {

    /** What differs between plain methods, those with steps, and those that return a future. */
    interface Form {
        Outcome<Object> run(Call call, Outcomes.Body method, CallObservation observation);
    }

    static Form plain(Operation<Object> operation) {
        return (call, method, observation) ->
                ended(operation.tryRun(call, attempt -> within(attempt, method)), observation);
    }

    static Form stepped(SteppedOperation<Object> operation, List<DataSource> dataSources) {
        return (call, method, observation) -> ended(
                operation.tryRun(call, steps -> {
                    try (CallScope.Exit scope = CallScope.enter(new MethodSteps(steps, dataSources))) {
                        return Outcomes.run(method);
                    }
                }),
                observation);
    }

    static Form future(Operation<Object> operation) {
        return (call, method, observation) -> {
            CallerThreadExecutor executor = new CallerThreadExecutor();
            CompletionStage<Outcome<Object>> ending = operation.runAsync(
                    call,
                    attempt -> {
                        executor.letCallerGo();
                        return ((CompletionStage<?>) within(attempt, method)).thenApply(value -> value);
                    },
                    executor);
            CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
            ending.whenComplete((outcome, failure) -> {
                settle(result, failure == null ? outcome : new Outcome.Failed<>(failure, false), observation);
                executor.letCallerGo();
            });
            executor.work();
            return new Outcome.Completed<>(result, false);
        };
    }

    @Override
    public String name() {
        return "leased";
    }

    @Override
    public Outcome<Object> run(Call call, MethodInvocation invocation, CallObservation observation) {
        if (inOpenTransaction.getAsBoolean()) {
            throw new IllegalStateException(declaration + " was not run, because it is leased and a transaction is"
                    + " open: a rollback would leave its record saying that it succeeded. Call it outside the"
                    + " transaction, make it @Transactional on a SQL store, or if it writes nothing in the transaction,"
                    + " set allowInTransaction");
        }
        return form.run(call, () -> body.invoke(invocation), observation);
    }

    @Override
    public @Nullable Object runUnprotected(MethodInvocation invocation) throws Throwable {
        return body.invoke(invocation);
    }

    private static Object within(Attempt attempt, Outcomes.Body method) {
        try (CallScope.Exit scope = CallScope.enter(attempt)) {
            return Outcomes.run(method);
        }
    }

    private static Outcome<Object> ended(Outcome<Object> outcome, CallObservation observation) {
        InDoubtMarker.note(outcome);
        observation.end(outcome);
        return outcome;
    }

    private static void settle(
            CompletableFuture<@Nullable Object> result, Outcome<Object> outcome, CallObservation observation) {
        try {
            result.complete(Outcomes.valueOf(ended(outcome, observation)));
        } catch (Throwable thrown) {
            result.completeExceptionally(thrown);
        }
    }
}
