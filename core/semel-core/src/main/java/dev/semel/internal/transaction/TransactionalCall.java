package dev.semel.internal.transaction;

import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.StoreUnavailableException;
import dev.semel.TransactionalWork;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.Cancellation;
import dev.semel.internal.call.Lookups;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.call.RecordInsert;
import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.internal.record.StateMachine;
import dev.semel.internal.record.StateMachine.Next;
import dev.semel.internal.record.StateMachine.Policy;
import dev.semel.internal.record.Tokens;
import dev.semel.internal.runtime.Errors;
import dev.semel.internal.runtime.Polling;
import dev.semel.store.StoreException;
import dev.semel.store.Transaction;
import dev.semel.store.Transactions;
import dev.semel.store.Write;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls under the transactional guarantee, on the caller's thread.
 *
 * @param opener begins or joins a transaction
 */
public record TransactionalCall<T extends @Nullable Object>(
        OperationDefinition<T> operation, Supplier<Transaction> opener, boolean joined) {

    /** Returns calls that each open and commit a transaction of their own. */
    public static <T extends @Nullable Object> TransactionalCall<T> own(
            OperationDefinition<T> operation, Transactions transactions) {
        return new TransactionalCall<>(operation, transactions::begin, false);
    }

    /** Returns calls that take part in the transaction that is open on a connection. */
    public static <T extends @Nullable Object> TransactionalCall<T> joined(
            OperationDefinition<T> operation, Transactions transactions, Connection connection) {
        return new TransactionalCall<>(operation, () -> transactions.join(connection), true);
    }

    /** Runs a call. If it is {@code optimistic}, its work may run before its key is claimed. */
    public Outcome<T> run(BoundCall call, TransactionalWork<T, ?> work, boolean optimistic) {
        Objects.requireNonNull(work, "work");
        return asTenant(call, () -> runOrWait(call, new TransactionalRun<>(this, call, work, optimistic)));
    }

    /**
     * Stores a record that has no work of its own, such as submitted work, unless its key has one.
     *
     * @param change gives the new record, given the freed one that it replaces, if there is one
     * @return the record that the key then has, or empty if another transaction or writer has the key just now
     */
    public Optional<DecodedRecord> insert(BoundCall call, Function<Optional<DecodedRecord>, Change.Put> change) {
        return insertOrFind(call, change.apply(Optional.empty()))
                .flatMap(found -> found.isPresent()
                        ? Optional.of(found)
                        : replace(call, found, change.apply(Optional.of(found))));
    }

    /** Cancels a key in a transaction of Semel's own, and answers as {@link #insert} does. */
    public Optional<DecodedRecord> cancel(BoundCall call) {
        // No transaction can win a key that a leased call has freed, so the store itself replaces that record.
        return insertOrFind(call, StateMachine.cancel(call.request()))
                .map(record -> record.isPresent() ? record : operation.store().await(Cancellation.start(call)));
    }

    private Optional<DecodedRecord> insertOrFind(BoundCall call, Change.Put record) {
        return asTenant(call, () -> {
            try (Transaction transaction = open()) {
                Transaction.Claim claim =
                        transaction.claim(List.of(claimOf(call)), false).get(0);
                if (claim instanceof Transaction.Won) {
                    Write write = record.toWrite(call.id());
                    transaction.complete(List.of(write));
                    return Optional.of(operation.store().decode(RecordInsert.asStored(write)));
                }
                return claim instanceof Transaction.Found found
                        ? Optional.of(operation.store().decode(found.record()))
                        : Optional.<DecodedRecord>empty();
            } catch (StoreException | FormatException e) {
                throw Errors.storeUnavailable(e);
            }
        });
    }

    private Optional<DecodedRecord> replace(BoundCall call, DecodedRecord freed, Change.Put record) {
        Write write = record.toWrite(call.id());
        return asTenant(call, () -> {
            try (Transaction transaction = open()) {
                return transaction.replace(freed.stored().stamp(), write)
                        ? Optional.of(operation.store().decode(RecordInsert.asStored(write)))
                        : Optional.<DecodedRecord>empty();
            } catch (StoreException e) {
                throw Errors.storeUnavailable(e);
            }
        });
    }

    private void removeIfFreed(DecodedRecord record) {
        if (!record.isPresent()) {
            // A leased call left it. This transaction may hold a lock on it, so the removal is not waited for.
            operation.store().remove(record.id(), record.stored().stamp());
        }
    }

    /** The tenant may choose the database, so it is restored before the transaction begins. */
    private <V> V asTenant(BoundCall call, Callable<V> code) {
        try {
            return operation.engine().callAs(call.request().tenant(), code);
        } catch (Exception e) {
            throw Outcomes.rethrow(e);
        }
    }

    private Outcome<T> runOrWait(BoundCall call, TransactionalRun<T> run) {
        Polling polling = new Polling(operation.engine().scheduler(), operation.maxWait());
        Outcome<T> outcome = run.tryOnce();
        // A waiter holds no connection of Semel's between tries, so waiters cannot drain the pool.
        while (isInProgress(outcome) && polling.hasTimeLeft()) {
            sleep(polling.nextPause(), call);
            outcome = run.tryOnce();
        }
        announce(outcome);
        return outcome;
    }

    /** Opens the transaction, or throws {@link StoreUnavailableException}. */
    Transaction open() {
        operation.engine().checkOpen();
        try {
            return opener.get();
        } catch (StoreException e) {
            throw Errors.storeUnavailable(e);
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
            return new Outcome.Refused<>(Errors.inProgress(call.subject()));
        }
        try {
            DecodedRecord record = operation.store().decode(found.record());
            removeIfFreed(record);
            Next next = StateMachine.next(record, call.comparableTo(record), Policy.HOLD);

            return Lookups.outcome(operation, record, next);
        } catch (StoreUnavailableException e) {
            return new Outcome.Refused<>(e);
        } catch (FormatException e) {
            return new Outcome.Refused<>(Errors.storeUnavailable(e));
        }
    }

    /** Tells the listeners, unless the outcome is final only once the caller's own transaction commits. */
    void announce(Outcome<T> outcome) {

        if (!(joined && Outcomes.isFirstAnswer(outcome))) {
            operation.events().called(operation.name(), outcome);
        }
    }

    private static boolean isInProgress(Outcome<?> outcome) {
        return outcome instanceof Outcome.Refused<?> refused && refused.reason() == RefusedException.Reason.IN_PROGRESS;
    }

    private void sleep(Duration pause, BoundCall call) {
        try {
            operation.engine().scheduler().sleep(pause);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw Errors.interrupted(call.subject());
        }
    }
}
