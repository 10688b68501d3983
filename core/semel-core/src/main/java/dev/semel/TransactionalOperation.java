package dev.semel;

import dev.semel.internal.Text;
import dev.semel.internal.call.BoundCall;
import dev.semel.internal.call.CallData;
import dev.semel.internal.call.LeaseSettings;
import dev.semel.internal.call.OperationDefinition;
import dev.semel.internal.call.Outcomes;
import dev.semel.internal.inbox.TransactionalReceiver;
import dev.semel.internal.record.RecordKind;
import dev.semel.internal.transaction.TransactionalBatch;
import dev.semel.internal.transaction.TransactionalCall;
import dev.semel.store.Transactions;
import java.sql.Connection;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An operation with the <em>transactional</em> guarantee: its record commits together with the work's writes. After any
 * crash, either both exist or neither does, so a retry is always safe and nothing is ever in doubt. The work must have
 * no effect outside the store's database.
 *
 * <p>If the work throws, it is rolled back, and a retry runs it again. If it throws a declared rejection, its writes
 * are undone and the rejection is stored. Other connections cannot see an uncommitted call, so its duplicates are
 * refused as in progress and its status is absent.
 *
 * <p>Each method has two forms. One opens and commits its own transaction. The other joins the caller's open
 * transaction on a connection to the store's database. In that form, the record is kept only if the caller commits,
 * even if it holds a rejection. A failure or a refusal does not undo the caller's earlier writes, unless the database
 * itself rolls back the whole transaction. Immutable and thread-safe.
 */
public final class TransactionalOperation<T extends @Nullable Object> {
    private final OperationDefinition<T> definition;
    private final Transactions transactions;
    private final boolean optimistic;

    private TransactionalOperation(OperationDefinition<T> definition, Transactions transactions, boolean optimistic) {
        this.definition = definition;
        this.transactions = transactions;
        this.optimistic = optimistic;
    }

    /**
     * Runs the work in its own transaction, unless the call has been made before.
     *
     * @return the result of the work, after it is committed
     * @throws X what the work threw, or the rejection that it threw for an earlier call
     * @throws RefusedException if the work was not run and there is no result to return
     * @throws CommitFailedException if the commit failed or the result could not be stored
     * @throws CommitUnknownException if the connection was lost during the commit
     * @throws java.util.concurrent.CancellationException if the thread is interrupted while it waits for a duplicate
     */
    public <X extends Exception> T run(Call call, TransactionalWork<T, X> work) throws X {
        return Outcomes.valueOf(own().run(call.bindTo(definition), work, optimistic));
    }

    /**
     * Works like {@link #run(Call, TransactionalWork)}, inside the caller's transaction.
     *
     * @throws IllegalArgumentException if the connection is in auto-commit mode
     */
    public <X extends Exception> T run(Connection connection, Call call, TransactionalWork<T, X> work) throws X {
        return Outcomes.valueOf(joined(connection).run(call.bindTo(definition), work, optimistic));
    }

    /** Works like {@link #run(Call, TransactionalWork)}, but returns the outcome as a value. */
    public Outcome<T> tryRun(Call call, TransactionalWork<T, ?> work) {
        return Outcomes.unlessError(own().run(call.bindTo(definition), work, optimistic));
    }

    /** Works like {@link #run(Connection, Call, TransactionalWork)}, but returns the outcome as a value. */
    public Outcome<T> tryRun(Connection connection, Call call, TransactionalWork<T, ?> work) {
        return Outcomes.unlessError(joined(connection).run(call.bindTo(definition), work, optimistic));
    }

    /**
     * Claims the keys of up to 1,000 items together, passes the new items to the work, and commits once. It waits only
     * briefly: an item that is running elsewhere is refused as in progress, and the items after it still run. An item
     * whose key came earlier in the batch gets a replay. The results may take up to 64 MiB in total.
     *
     * @param callOf returns an item's call
     * @return each item's outcome, in order
     * @throws X what the work threw, even if it is a rejection; nothing was kept for any item
     * @throws StoreUnavailableException if the keys could not be claimed
     * @throws CommitFailedException if the commit failed or a result could not be stored
     * @throws CommitUnknownException if the connection was lost during the commit
     */
    public <I, X extends Exception> List<Outcome<T>> runBatch(
            List<I> items, Function<? super I, Call> callOf, BatchWork<I, T, X> work) throws X {
        return new TransactionalBatch<>(own(), items, callOf.andThen(this::identify)).run(work);
    }

    /** Works like {@link #runBatch(List, Function, BatchWork)}, inside the caller's transaction. */
    public <I, X extends Exception> List<Outcome<T>> runBatch(
            Connection connection, List<I> items, Function<? super I, Call> callOf, BatchWork<I, T, X> work) throws X {
        return new TransactionalBatch<>(joined(connection), items, callOf.andThen(this::identify)).run(work);
    }

    /** Returns the status of a call, as {@link Operation#status} does. It sees only committed calls. */
    public Status<T> status(Call call) {
        return Status.of(definition, call);
    }

    /**
     * Cancels a key, as {@link Operation#cancel} does. While a transaction that has claimed the key is open, the state is
     * {@link State#RUNNING}: ask again. It is never {@code CANCELLED} for work that commits.
     */
    public Status<T> cancel(Call call) {
        BoundCall bound = call.bindTo(definition);
        return own().cancel(bound)
                .map(record -> Status.ofCancellation(definition, bound, record))
                .orElseGet(Status::running);
    }

    /** Returns the engine of an inbox that keeps its records under this operation. */
    static <M> TransactionalReceiver<M> receiver(
            TransactionalOperation<@Nullable Void> operation,
            @Nullable TransactionBoundary boundary,
            Inbox.BatchHandler<M> handler) {
        return new TransactionalReceiver<>(
                operation.definition,
                operation.transactions,
                operation::identify,
                operation::status,
                boundary,
                handler);
    }

    private CallData identify(Call call) {
        return call.data(definition.engine().context());
    }

    private TransactionalCall<T> own() {
        return TransactionalCall.own(definition, transactions);
    }

    private TransactionalCall<T> joined(Connection connection) {
        return TransactionalCall.joined(definition, transactions, connection);
    }

    /** Defines a {@link TransactionalOperation}. Get one from {@link Semel#transactional}. */
    public static final class Builder<T extends @Nullable Object> extends OperationBuilder<T, Builder<T>> {
        private boolean optimistic;

        Builder(Semel semel, String name, Codec<T> codec) {
            super(semel, name, codec);
        }

        /**
         * Lets the work run before its key is looked up, which saves a round trip for a new key. A duplicate then runs
         * the work too, perhaps beside the first call, and is rolled back before it gets its usual answer. The work
         * still commits at most once. It applies to a call in Semel's own transaction on PostgreSQL, MySQL or MariaDB;
         * other calls, and batches, look first. The default is false.
         */
        public Builder<T> optimistic(boolean optimistic) {
            this.optimistic = optimistic;
            return this;
        }

        /**
         * Builds the operation.
         *
         * @throws IllegalStateException if the store is not a SQL database, or this Semel has a stepped operation with
         *     the same name
         */
        public TransactionalOperation<T> build() {
            OperationDefinition<T> definition =
                    define(RecordKind.TRANSACTIONAL, outcomeCodec(null), LeaseSettings.ofTransactions(semel.lease()));
            Transactions transactions =
                    semel.engine().transactions("The transactional operation " + Text.quote(definition.name()));
            return new TransactionalOperation<>(semel.register(definition), transactions, optimistic);
        }
    }
}
