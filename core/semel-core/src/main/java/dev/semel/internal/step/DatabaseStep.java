package dev.semel.internal.step;

import dev.semel.Outcome;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalWork;
import dev.semel.internal.StepTransactionListener.Ending;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Errors;
import dev.semel.store.StoreException;
import dev.semel.store.Transaction;
import dev.semel.store.Write;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One run of a database step. Its last statement overwrites the operation's record under the owner's stamp, so its
 * writes commit only together with the note that it finished, and only while this attempt still owns the record.
 */
final class DatabaseStep<R extends @Nullable Object> {
    private final OperationDefinition<?> operation;
    private final LeaseHolder holder;
    private final String step;

    private final OutcomeCodec<R> codec;
    private final StepRecorder recorder;
    private LeaseHolder.@Nullable Pause pause;

    DatabaseStep(
            OperationDefinition<?> operation,
            LeaseHolder holder,
            String step,
            OutcomeCodec<R> codec,
            StepRecorder recorder) {
        this.operation = operation;
        this.holder = holder;
        this.step = step;
        this.recorder = recorder;
        this.codec = codec;
    }

    /** Runs the step. Unless the outcome is completed, or failed in doubt, its writes were rolled back. */
    Outcome<R> run(TransactionalWork<R, ?> work) {
        try (Transaction transaction =
                operation.engine().transactions("A database step").begin()) {
            if (!transaction.toleratesRenewals() && !pause().isHeld()) {
                return superseded();
            }
            Connection connection = transaction.connection();
            Outcome<R> outcome = codec.outcomeOf(() -> work.run(connection));
            if (!(outcome instanceof Outcome.Completed)) {
                return outcome;
            }
            return pause().isHeld() ? commit(transaction, outcome) : superseded();
        } catch (StoreUnavailableException e) {
            return new Outcome.Refused<>(e);
        } catch (StoreException e) {
            return new Outcome.Refused<>(Errors.storeUnavailable(e));
        } finally {
            if (pause != null) {
                pause.close();
            }
        }
    }

    /** Returns what an outcome of {@link #run} says about the transaction. */
    static Ending endingOf(Outcome<?> outcome) {
        if (outcome instanceof Outcome.Completed) {
            return Ending.COMMITTED;
        }
        return outcome instanceof Outcome.Failed<?> failed && failed.inDoubt() ? Ending.UNKNOWN : Ending.ROLLED_BACK;
    }

    private Outcome<R> commit(Transaction transaction, Outcome<R> outcome) {
        String stepSubject = operation.subject(holder.id()) + ", at step " + Text.quote(step) + ",";
        try {
            byte[] encoded = codec.encode(outcome);
            Change.Put finished = (Change.Put)
                    StateMachine.finishStep(step, encoded, operation.lease()).apply(holder.data());
            Write write = pause().toWrite(finished);
            if (!transaction.replace(pause().stamp(), write)) {
                pause().failed();
                return superseded();
            }
            pause().wrote(write, finished.data());
            recorder.count(encoded.length);
            return outcome;
        } catch (OutcomeCodec.UnstorableException e) {
            return new Outcome.Failed<>(Errors.rolledBack(stepSubject, e), false);
        } catch (StoreException e) {
            pause().failed();
            return new Outcome.Failed<>(Errors.commitFailed(stepSubject, e), e.kind() == StoreException.Kind.UNKNOWN);
        }
    }

    /** Stops renewals until the step ends, since each would change the stamp that the step must quote. */
    private LeaseHolder.Pause pause() {
        if (pause == null) {
            CompletableFuture<LeaseHolder.Pause> coming = holder.pause();
            try {
                pause = operation
                        .store()
                        .await(operation.store().send(operation.store().writeTimeout(), () -> coming));
            } catch (StoreUnavailableException e) {
                coming.thenAccept(LeaseHolder.Pause::close);
                throw e;
            }
        }
        return pause;
    }

    private Outcome<R> superseded() {
        return new Outcome.Refused<>(Errors.inProgress(operation.subject(holder.id())));
    }
}
