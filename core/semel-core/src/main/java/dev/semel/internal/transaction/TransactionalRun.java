package dev.semel.internal.transaction;

import dev.semel.Outcome;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalWork;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.codec.OutcomeCodec;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.runtime.Errors;
import dev.semel.store.StoreException;
import dev.semel.store.Transaction;
import dev.semel.store.Write;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The tries of one transactional call. Its work runs at most once. A failure or a rejection is reported only by a call
 * that has the key: work that ran without it may have failed just because its duplicate had committed.
 */
final class TransactionalRun<T extends @Nullable Object> {
    private final TransactionalCall<T> calls;
    private final OutcomeCodec<T> codec;
    private final BoundCall call;
    private final TransactionalWork<T, ?> work;
    private final boolean optimistic;

    /** How the work ended, once it has been undone. */
    private @Nullable Ending<T> undone;

    /** An outcome of the work, and its record unless it is a failure. */
    private record Ending<T extends @Nullable Object>(
            Outcome<T> outcome, @Nullable Write record) {}

    TransactionalRun(TransactionalCall<T> calls, BoundCall call, TransactionalWork<T, ?> work, boolean optimistic) {
        this.calls = calls;
        this.codec = calls.operation().codec();
        this.call = call;
        this.work = work;
        this.optimistic = optimistic;
    }

    Outcome<T> tryOnce() {
        try (Transaction transaction = calls.open()) {
            Write claim = calls.claimOf(call);
            if (optimistic && undone == null && transaction.postponeClaim(claim)) {
                return work(transaction, false);
            }
            Transaction.Claim answer = transaction
                    .claim(List.of(claim), !codec.rejections().isEmpty())
                    .get(0);
            if (!(answer instanceof Transaction.Won)) {
                return calls.answer(answer, call);
            }
            return undone == null ? work(transaction, true) : store(transaction, undone);
        } catch (StoreUnavailableException e) {
            return new Outcome.Refused<>(e);
        } catch (StoreException e) {
            return new Outcome.Refused<>(Errors.storeUnavailable(e));
        }
    }

    private Outcome<T> work(Transaction transaction, boolean hasKey) {
        Outcome<T> returned = codec.outcomeOf(() -> work.run(transaction.connection()));
        if (returned instanceof Outcome.Failed<T> failed) {
            transaction.workFailed(failed.cause());
        }
        Ending<T> ending = endingOf(returned);
        if (ending.outcome() instanceof Outcome.Rejected) {
            return undoAndStore(transaction, ending);
        }
        Outcome<T> outcome = store(transaction, ending);
        return !hasKey && outcome instanceof Outcome.Failed<T> failed && !failed.inDoubt()
                ? undoAndStore(transaction, new Ending<>(outcome, null))
                : outcome;
    }

    private Ending<T> endingOf(Outcome<T> outcome) {
        if (outcome instanceof Outcome.Failed) {
            return new Ending<>(outcome, null);
        }
        try {
            return new Ending<>(
                    outcome,
                    StateMachine.commit(call.request(), codec.encode(outcome)).toWrite(call.id()));
        } catch (OutcomeCodec.UnstorableException e) {
            return new Ending<>(new Outcome.Failed<>(Errors.rolledBack(call.subject(), e), false), null);
        }
    }

    private Outcome<T> undoAndStore(Transaction transaction, Ending<T> ending) {
        undone = ending;
        Transaction.Claim answer;
        try {
            answer = transaction.undoWork();
        } catch (StoreException e) {
            RuntimeException reported = Errors.commitFailed(call.subject(), e);
            if (ending.outcome() instanceof Outcome.Failed<T> failed) {
                reported.addSuppressed(failed.cause());
            }
            return failure(reported, e);
        }
        return answer instanceof Transaction.Won ? store(transaction, ending) : calls.answer(answer, call);
    }

    private Outcome<T> store(Transaction transaction, Ending<T> ending) {
        try {
            if (ending.record() != null) {
                transaction.complete(List.of(ending.record()));
            }
            return ending.outcome();
        } catch (StoreException e) {
            return failure(Errors.commitFailed(call.subject(), e), e);
        }
    }

    private Outcome<T> failure(RuntimeException reported, StoreException cause) {
        return new Outcome.Failed<>(reported, cause.kind() == StoreException.Kind.UNKNOWN);
    }
}
