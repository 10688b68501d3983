package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.SteppedOperation;
import dev.semel.TransactionalOperation;
import dev.semel.spring.internal.context.CallScope;
import dev.semel.spring.internal.context.InDoubtMarker;
import dev.semel.spring.internal.context.MethodSteps;
import dev.semel.spring.internal.tx.JoinedCall;
import dev.semel.spring.internal.tx.MethodTransaction;
import dev.semel.spring.internal.tx.StepTransactions;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Runs the calls of one annotated method through its operation. */
interface CallRunner {

    /**
     * Runs a call. Unless this throws, the observation is ended when the call is.
     *
     * @return the outcome for the method's caller. If the method returns a future, that future is the value.
     */
    Outcome<Object> run(Call call, MethodBody method, CallObservation observation);

    /** Runs each call in the transaction that Spring has opened for it. */
    static CallRunner transactional(
            TransactionalOperation<Object> operation,
            MethodTransaction transaction,
            DataSource dataSource,
            List<Class<? extends Throwable>> rejections) {
        return (call, method, observation) -> {
            JoinedCall joined = new JoinedCall(transaction, dataSource, rejections);
            Outcome<Object> outcome = joined.run(
                    operation, call, method.invocation(), () -> Outcomes.runIn(CallScope.transactional(), method));
            if (Outcomes.isFresh(outcome)) {
                joined.afterCompletion(() -> observation.end(outcome), observation::endRolledBack);
            } else {
                observation.end(outcome);
            }
            return outcome;
        };
    }

    static CallRunner leased(Operation<Object> operation) {
        return (call, method, observation) ->
                end(operation.tryRun(call, attempt -> Outcomes.runIn(CallScope.of(attempt), method)), observation);
    }

    static CallRunner stepped(SteppedOperation<Object> operation, StepTransactions transactions) {
        return (call, method, observation) -> end(
                operation.tryRun(
                        call, steps -> Outcomes.runIn(CallScope.of(new MethodSteps(steps, transactions)), method)),
                observation);
    }

    /** Runs a leased method that returns a future. It starts on the caller's thread. */
    static CallRunner future(Operation<Object> operation) {
        return (call, method, observation) -> {
            CallerThreadExecutor executor = new CallerThreadExecutor();
            CompletionStage<Outcome<Object>> running = operation.runAsync(
                    call,
                    attempt -> {
                        executor.releaseCaller();
                        Object future = Outcomes.runIn(CallScope.of(attempt), method);
                        return ((CompletionStage<?>) future).thenApply(value -> value);
                    },
                    executor);
            CompletableFuture<@Nullable Object> result = new CompletableFuture<>();
            running.whenComplete((outcome, failure) -> {
                try {
                    result.complete(Outcomes.valueOf(
                            end(failure == null ? outcome : new Outcome.Failed<>(failure, false), observation)));
                } catch (Throwable thrown) {
                    result.completeExceptionally(thrown);
                }
                executor.releaseCaller();
            });
            executor.runUntilReleased();
            return new Outcome.Completed<>(result, false);
        };
    }

    /** Ends the observation of a leased call, and returns its outcome. */
    static Outcome<Object> end(Outcome<Object> outcome, CallObservation observation) {
        InDoubtMarker.addTo(outcome);
        observation.end(outcome);
        return outcome;
    }
}
