package dev.semel.internal.step;

import dev.semel.Blocking;
import dev.semel.CommitFailedException;
import dev.semel.InProgressException;
import dev.semel.Outcome;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalWork;
import dev.semel.internal.Text;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.lease.LeaseHolder;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.transaction.TransactionalCall;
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
    private final LeaseHolder hold;
    private final String step;
    private final String subject;
    private final OutcomeCodec<R> results;
    private LeaseHolder.@Nullable Pause pause;
    private int recordedBytes;

    DatabaseStep(
            OperationDefinition<?> operation, LeaseHolder hold, String step, String subject, OutcomeCodec<R> results) {
        this.operation = operation;
        this.hold = hold;
        this.step = step;
        this.subject = subject;
        this.results = results;
    }

    /** Runs the step. Unless the outcome is completed, or failed in doubt, its writes were rolled back. */
    Outcome<R> run(TransactionalWork<R, ?> work) {
        try (Transaction transaction =
                operation.semel().transactions("A database step").begin()) {
            if (!transaction.toleratesRenewals() && !pause().isHeld()) {
                return superseded();
            }
            Connection connection = transaction.connection();
            Outcome<R> outcome;
            try {
                outcome = new Outcome.Completed<>(work.run(connection), false);
            } catch (Throwable thrown) {
                return results.isRejection(thrown)
                        ? new Outcome.Rejected<>(thrown, false)
                        : new Outcome.Failed<>(thrown, false);
            }
            return pause().isHeld() ? commit(transaction, outcome) : superseded();
        } catch (StoreUnavailableException e) {
            return new Outcome.Refused<>(e);
        } catch (StoreException e) {
            return new Outcome.Refused<>(StoreUnavailableException.of(e));
        } finally {
            if (pause != null) {
                pause.close();
            }
        }
    }

    /** How much the step added to the journal. */
    int recordedBytes() {
        return recordedBytes;
    }

    private Outcome<R> commit(Transaction transaction, Outcome<R> outcome) {
        String stepSubject = subject + ", at step " + Text.quote(step) + ",";
        try {
            byte[] ending = results.encode(outcome);
            Change.Put finished = (Change.Put)
                    StateMachine.finishStep(step, ending, operation.lease()).apply(hold.contents());
            Write write = finished.toWrite(hold.id());
            if (!transaction.replace(pause().stamp(), write)) {
                pause().failed();
                return superseded();
            }
            pause().wrote(write, finished.contents());
            recordedBytes = ending.length;
            return outcome;
        } catch (OutcomeCodec.Unstorable e) {
            return new Outcome.Failed<>(new CommitFailedException(stepSubject, e), false);
        } catch (StoreException e) {
            pause().failed();
            return new Outcome.Failed<>(
                    TransactionalCall.commitFailure(stepSubject, e), e.kind() == StoreException.Kind.UNKNOWN);
        }
    }

    /** Stops renewals until the step ends, since each would change the stamp that the step must quote. */
    private LeaseHolder.Pause pause() {
        if (pause == null) {
            CompletableFuture<LeaseHolder.Pause> coming = hold.pause();
            try {
                pause = Blocking.await(Stages.within(operation.patience(), () -> coming));
            } catch (StoreUnavailableException e) {
                coming.thenAccept(LeaseHolder.Pause::close);
                throw e;
            }
        }
        return pause;
    }

    private Outcome<R> superseded() {
        return new Outcome.Refused<>(new InProgressException(subject));
    }
}
