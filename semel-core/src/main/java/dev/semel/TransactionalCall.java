package dev.semel;

import dev.semel.internal.BackOff;
import dev.semel.internal.Contents.Request;
import dev.semel.internal.Entry;
import dev.semel.internal.FormatException;
import dev.semel.internal.StateMachine;
import dev.semel.internal.StateMachine.Policy;
import dev.semel.internal.Tokens;
import dev.semel.store.RecordId;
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
record TransactionalCall<T extends @Nullable Object>(
        Definition<T> operation, Supplier<Transaction> opener, boolean joined) {

    Outcome<T> run(Call call, TransactionalWork<T, ?> work) {
        Objects.requireNonNull(work, "work");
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
    Write claimOf(RecordId id, Request request) {
        return StateMachine.claim(request, Tokens.next(), operation.lease()).toWrite(id);
    }

    /** The outcome of a call whose claim was not won. */
    Outcome<T> answer(Transaction.Claim claim, Call call, Request request) {
        if (!(claim instanceof Transaction.Found found)) {
            return new Outcome.Refused<>(new InProgressException(operation.subject(call.key())));
        }
        try {
            Entry entry = Entry.of(found.record());
            return Answers.outcome(operation, entry, StateMachine.next(entry, request, Policy.HOLD));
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
    static RuntimeException commitFailure(String subject, StoreException failure) {
        return failure.kind() == StoreException.Kind.UNKNOWN
                ? new CommitUnknownException(subject, failure)
                : new CommitFailedException(subject, failure);
    }

    private Outcome<T> tryOnce(Call call, TransactionalWork<T, ?> work) {
        RecordId id = operation.idOf(call);
        Request request = operation.requestOf(call, id);
        try (Transaction transaction = open()) {
            Transaction.Claim claim = transaction
                    .claim(
                            List.of(claimOf(id, request)),
                            !operation.results().rejections().isEmpty())
                    .get(0);
            return claim instanceof Transaction.Won
                    ? work(transaction, call, id, request, work)
                    : answer(claim, call, request);
        } catch (StoreUnavailableException e) {
            return new Outcome.Refused<>(e);
        } catch (StoreException e) {
            return new Outcome.Refused<>(StoreUnavailableException.of(e));
        }
    }

    private Outcome<T> work(
            Transaction transaction, Call call, RecordId id, Request request, TransactionalWork<T, ?> work) {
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
            write = StateMachine.commit(request, operation.results().encode(outcome))
                    .toWrite(id);
            if (outcome instanceof Outcome.Rejected) {
                transaction.undoWork();
            }
        } catch (Results.Unstorable | StoreException e) {
            return new Outcome.Failed<>(new CommitFailedException(operation.subject(call.key()), e), false);
        }
        try {
            transaction.complete(List.of(write));
            return outcome;
        } catch (StoreException e) {
            return new Outcome.Failed<>(
                    commitFailure(operation.subject(call.key()), e), e.kind() == StoreException.Kind.UNKNOWN);
        }
    }

    private static boolean isInProgress(Outcome<?> outcome) {
        return outcome instanceof Outcome.Refused<?> refused && refused.reason() == RefusedException.Reason.IN_PROGRESS;
    }

    private void sleep(long nanos, Call call) {
        try {
            TimeUnit.NANOSECONDS.sleep(nanos);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new CancellationException(
                    "The thread was interrupted, so the call with " + operation.subject(call.key()) + " ran nothing");
        }
    }
}
