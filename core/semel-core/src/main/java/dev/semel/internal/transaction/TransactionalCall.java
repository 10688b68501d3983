package dev.semel.internal.transaction;

import dev.semel.Call;
import dev.semel.CommitFailedException;
import dev.semel.CommitUnknownException;
import dev.semel.InProgressException;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalWork;
import dev.semel.internal.BackOff;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StateMachine.Next;
import dev.semel.internal.record.StateMachine.Policy;
import dev.semel.internal.record.Tokens;
import dev.semel.store.StoreException;
import dev.semel.store.Transaction;
import dev.semel.store.Write;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls under the transactional guarantee, on the caller's thread.
 *
 * @param opener begins or joins a transaction
 */
public record TransactionalCall<T extends @Nullable Object>(
        OperationDefinition<T> operation, Supplier<Transaction> opener, boolean joined) {

    public Outcome<T> run(Call given, TransactionalWork<T, ?> work) {
        Objects.requireNonNull(work, "work");
        BoundCall call = BoundCall.of(operation, given);
        try {
            // The tenant may choose the database, so it is restored before the transaction begins.
            return operation.semel().callAs(call.request().tenant(), () -> run(call, work));
        } catch (Exception e) {
            throw Outcomes.rethrow(e);
        }
    }

    private Outcome<T> run(BoundCall call, TransactionalWork<T, ?> work) {
        long waitUntil = System.nanoTime() + operation.longestWait().toNanos();
        BackOff pauses = BackOff.forWaiting();
        Outcome<T> outcome = tryOnce(call, work);
        // A waiter holds no connection of Semel's between tries, so waiters cannot drain the pool.
        while (isInProgress(outcome) && waitUntil - System.nanoTime() > 0) {
            sleep(pauses.nextBefore(waitUntil).toNanos(), call);
            outcome = tryOnce(call, work);
        }
        announce(outcome);
        return outcome;
    }

    /** Opens the transaction, or throws {@link StoreUnavailableException}. */
    Transaction open() {
        if (operation.node().isClosing()) {
            throw StoreUnavailableException.closed();
        }
        try {
            return opener.get();
        } catch (StoreException e) {
            throw StoreUnavailableException.of(e);
        }
    }

    /** The record while the work runs. Nobody sees it unless the work commits, and then it falls into doubt. */
    Write claimOf(BoundCall call) {
        return StateMachine.claim(call.request(), Tokens.next(), operation.lease())
                .toWrite(call.id());
    }

    /** The outcome of a call whose claim was not won. */
    Outcome<T> answer(Transaction.Claim claim, BoundCall call) {
        if (!(claim instanceof Transaction.Found found)) {
            return new Outcome.Refused<>(new InProgressException(call.subject()));
        }
        try {
            DecodedRecord entry = DecodedRecord.of(found.record());
            Next next = StateMachine.next(entry, call.comparableTo(entry), Policy.HOLD);
            if (next == Next.CLAIM) {
                // A leased call left it. This transaction may hold a lock on it, so the removal is not waited for.
                operation.node().remove(entry.id(), entry.stored().stamp());
            }
            return Lookups.outcome(operation, entry, next);
        } catch (StoreUnavailableException e) {
            return new Outcome.Refused<>(e);
        } catch (FormatException e) {
            return new Outcome.Refused<>(StoreUnavailableException.of(e));
        }
    }

    /** Inside a caller's transaction, a result is not a fact until that commits. */
    void announce(Outcome<T> outcome) {
        boolean awaitsCommit = outcome instanceof Outcome.Completed<T> completed
                ? !completed.replayed()
                : outcome instanceof Outcome.Rejected<T> rejected && !rejected.replayed();
        if (!(joined && awaitsCommit)) {
            operation.events().called(operation.name(), outcome);
        }
    }

    /** What the caller hears of a commit that failed. */
    public static RuntimeException commitFailure(String subject, StoreException failure) {
        return failure.kind() == StoreException.Kind.UNKNOWN
                ? new CommitUnknownException(subject, failure)
                : new CommitFailedException(subject, failure);
    }

    private Outcome<T> tryOnce(BoundCall call, TransactionalWork<T, ?> work) {
        try (Transaction transaction = open()) {
            Transaction.Claim claim = transaction
                    .claim(
                            List.of(claimOf(call)),
                            !operation.results().rejections().isEmpty())
                    .get(0);
            return claim instanceof Transaction.Won ? work(transaction, call, work) : answer(claim, call);
        } catch (StoreUnavailableException e) {
            return new Outcome.Refused<>(e);
        } catch (StoreException e) {
            return new Outcome.Refused<>(StoreUnavailableException.of(e));
        }
    }

    private Outcome<T> work(Transaction transaction, BoundCall call, TransactionalWork<T, ?> work) {
        Outcome<T> outcome;
        try {
            outcome = new Outcome.Completed<>(work.run(transaction.connection()), false);
        } catch (Throwable thrown) {
            if (!operation.results().isRejection(thrown)) {
                transaction.workFailed(thrown);
                return new Outcome.Failed<>(thrown, false);
            }
            outcome = new Outcome.Rejected<>(thrown, false);
        }
        Write write;
        try {
            write = StateMachine.commit(call.request(), operation.results().encode(outcome))
                    .toWrite(call.id());
            if (outcome instanceof Outcome.Rejected) {
                transaction.undoWork();
            }
        } catch (OutcomeCodec.Unstorable | StoreException e) {
            return new Outcome.Failed<>(new CommitFailedException(call.subject(), e), false);
        }
        try {
            transaction.complete(List.of(write));
            return outcome;
        } catch (StoreException e) {
            return new Outcome.Failed<>(commitFailure(call.subject(), e), e.kind() == StoreException.Kind.UNKNOWN);
        }
    }

    private static boolean isInProgress(Outcome<?> outcome) {
        return outcome instanceof Outcome.Refused<?> refused && refused.reason() == RefusedException.Reason.IN_PROGRESS;
    }

    private void sleep(long nanos, BoundCall call) {
        try {
            TimeUnit.NANOSECONDS.sleep(nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException(
                    "The thread was interrupted, so the call with " + call.subject() + " ran nothing");
        }
    }
}
