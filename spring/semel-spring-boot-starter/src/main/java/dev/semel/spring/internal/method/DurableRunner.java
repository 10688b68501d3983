package dev.semel.spring.internal.method;

import dev.semel.Call;
import dev.semel.DurableOperation;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.spring.internal.Libraries;
import dev.semel.spring.internal.declaration.MethodDeclaration;
import dev.semel.spring.internal.durable.ArgumentsCodec;
import dev.semel.spring.internal.durable.RequestRetries;
import dev.semel.spring.internal.durable.StoredArguments;
import dev.semel.spring.internal.tx.JoinedSubmission;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Runs the calls of a durable method. One that has nothing to wait for is submitted, in its caller's transaction if any. */
record DurableRunner(
        MethodDeclaration declaration,
        DurableOperation<StoredArguments, Object> operation,
        ArgumentsCodec arguments,
        BooleanSupplier inTransaction,
        @Nullable RequestRetries retries,
        SemelBeans starter)
        implements CallRunner {

    @Override
    @SuppressWarnings("NullAway") // A submitted method is void.
    public Outcome<Object> run(Call call, MethodBody method, CallObservation observation) {
        // A call may come before the end of start-up, when the bean has not been inspected yet.
        starter.durableMethods()
                .bind(declaration, Objects.requireNonNull(method.invocation().getThis()));
        StoredArguments input = arguments.store(method.invocation().getArguments());
        try {
            if (retries != null) {
                retries.checkRerun(declaration, () -> operation.status(call).state());
                retries.beforeCall(declaration, call.key());
            }
            if (!isSubmitted()) {
                return CallRunner.end(runAndWait(call, input), observation);
            }
            submit(call, input);
        } catch (RefusedException refused) {
            return CallRunner.end(new Outcome.Refused<>(refused), observation);
        }
        observation.endSubmitted();
        return new Outcome.Completed<>(null, false);
    }

    private boolean isSubmitted() {
        return declaration.method().getReturnType() == void.class
                && declaration.annotation().waitFor().isEmpty();
    }

    private Outcome<Object> runAndWait(Call call, StoredArguments input) {
        if (inTransaction.getAsBoolean()) {
            throw new IllegalStateException(declaration + " was not run, because it waits for durable work and a"
                    + " transaction is open: a rollback would not take that work back. Call it outside the transaction."
                    + " Or make it void, without waitFor, so that its work starts only if the transaction commits");
        }
        Outcome<Object> outcome = operation.tryRun(call, input);
        if (retries != null
                && outcome instanceof Outcome.Refused<Object> refused
                && refused.reason() == RefusedException.Reason.WORK_CONTINUES) {
            retries.expectRetry(refused.exception());
        }
        return outcome;
    }

    private void submit(Call call, StoredArguments input) {
        if (!inTransaction.getAsBoolean()) {
            operation.submit(call, input);
            return;
        }
        DataSource store = Libraries.SPRING_JDBC ? starter.dataSource() : null;
        if (store == null || !JoinedSubmission.run(store, connection -> operation.submit(connection, call, input))) {
            throw new IllegalStateException(declaration + " was not submitted, because a transaction is open that"
                    + " Semel cannot write in, so the work would run even after a rollback. Call it outside the"
                    + " transaction, or in a read-write one on the database of a SQL store");
        }
    }
}
