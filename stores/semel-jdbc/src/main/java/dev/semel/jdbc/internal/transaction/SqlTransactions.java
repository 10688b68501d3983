package dev.semel.jdbc.internal.transaction;

import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.Transaction;
import dev.semel.store.Transactions;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import javax.sql.DataSource;

/** Starts and joins one store's transactions, and holds what they share. */
public final class SqlTransactions implements Transactions {
    final DataSource dataSource;
    public final Tables tables;
    final TransactionConnections connections;
    final TransactionProtocol.Factory protocols;
    public final Durability durability;
    public final Duration timeout;

    /**
     * The ids whose work is running in this process. A database lets a transaction take its own lock again, so only
     * this stops a call that is nested in itself. Duplicates in this process also need no connection. It never grants a
     * claim.
     */
    private final Map<RecordId, Transaction> running = new ConcurrentHashMap<>();

    private final boolean poolHadSpare;
    private volatile boolean closed;

    public SqlTransactions(
            DataSource dataSource,
            Tables tables,
            Durability durability,
            Duration timeout,
            boolean poolHadSpare,
            Function<SqlTransactions, TransactionProtocol.Factory> protocols) {
        this.dataSource = dataSource;
        this.durability = durability;
        this.tables = tables;
        this.timeout = timeout;
        this.poolHadSpare = poolHadSpare;
        connections = new TransactionConnections(dataSource, timeout);
        this.protocols = protocols.apply(this);
    }

    @Override
    public Transaction begin() {
        checkOpen();
        return new SqlTransaction(this, null, null);
    }

    @Override
    public Transaction join(Connection connection) {
        Objects.requireNonNull(connection, "connection");
        checkOpen();
        try {
            if (!(WorkConnection.handlerOf(connection) instanceof HandedOverTransaction handed)) {
                return joinOpen(WorkConnection.unguarded(connection));
            }
            return handed.beginCall() && !handed.target.getAutoCommit() && protocols.canTakeOver(handed.target)
                    ? new SqlTransaction(this, protocols.on(handed.target, false), handed)
                    : joinOpen(handed.unguarded());
        } catch (SQLException e) {
            throw SqlFailure.REFUSED.report("Could not join the transaction", e);
        }
    }

    private Transaction joinOpen(Connection connection) throws SQLException {
        if (connection.getAutoCommit()) {
            throw new IllegalArgumentException("The connection is in auto-commit mode, so it has no transaction to"
                    + " join. Turn auto-commit off, or leave the connection out and Semel opens a transaction");
        }
        return new SqlTransaction(this, protocols.on(connection, true), null);
    }

    /** A pool that had no spare connection at start-up may only have been busy or slow, so it is asked again. */
    @Override
    public boolean canRunSteps() {
        return poolHadSpare
                || ConnectionPools.maxSize(dataSource)
                        .map(size -> size > 1)
                        .orElseGet(() -> !connections.lendsOnlyOne());
    }

    private void checkOpen() {
        if (closed) {
            throw new StoreException(Kind.NOT_APPLIED, "The store has been closed");
        }
    }

    public boolean isRunning(RecordId id) {
        return running.containsKey(id);
    }

    void started(RecordId id, Transaction transaction) {
        running.put(id, transaction);
    }

    /** The same as {@link #started}, unless the id's work is running. Returns whether it was not. */
    boolean startedAlone(RecordId id, Transaction transaction) {
        return running.putIfAbsent(id, transaction) == null;
    }

    void stopped(RecordId id, Transaction transaction) {
        running.remove(id, transaction);
    }

    /** Refuses new transactions. Open ones can finish. */
    public void close() {
        closed = true;
        connections.close();
    }
}
