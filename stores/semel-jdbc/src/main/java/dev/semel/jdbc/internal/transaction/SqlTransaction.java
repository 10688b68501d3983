package dev.semel.jdbc.internal.transaction;

import dev.semel.internal.Causes;
import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Transaction;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The course of a transaction, which is the same in every dialect: it bounds the time of Semel's own statements, says
 * what each failure means, and sees to it that nothing half done can be committed. The SQL is a
 * {@link TransactionProtocol}'s.
 */
public final class SqlTransaction implements Transaction {
    private static final Logger log = LoggerFactory.getLogger(SqlTransaction.class);

    private interface Query<T> {
        T run(TransactionProtocol protocol) throws SQLException;
    }

    private interface Command {
        void run(TransactionProtocol protocol) throws SQLException;
    }

    private final SqlTransactions store;

    private final List<RecordId> won = new ArrayList<>();
    private @Nullable TransactionProtocol protocol;
    private TransactionConnections.@Nullable Loan loan;
    private @Nullable WorkConnection forWork;
    private boolean begun;
    private boolean completed;
    private boolean closed;
    private boolean callerKnowsOfRollback;
    private boolean onWrongServer;

    /** With none to join, it borrows at first use, so a call refused without asking the database takes no connection. */
    SqlTransaction(SqlTransactions store, @Nullable TransactionProtocol joined) {
        this.store = store;
        this.protocol = joined;
    }

    @Override
    public boolean acceptsCompletedClaims() {
        return store.acceptsCompletedClaims() && (protocol == null || !protocol.joined);
    }

    @Override
    public List<Claim> claim(List<Write> claims, boolean undoable) {
        begun = true;
        List<Write> wanted = new ArrayList<>(claims);
        wanted.removeIf(claim -> store.isRunning(claim.id()));
        wanted.sort(Comparator.comparing(Write::id));
        Map<RecordId, Claim> met = wanted.isEmpty()
                ? Map.of()
                : ask("Could not claim the key", sql -> {
                    store.durability().beforeClaim(sql.connection, sql.joined);
                    return sql.claim(wanted, undoable);
                });
        met.forEach((id, claim) -> {
            if (claim instanceof Won) {
                won.add(id);
                store.started(id, this);
            }
        });
        return claims.stream()
                .map(claim -> met.getOrDefault(claim.id(), new Busy()))
                .toList();
    }

    @Override
    public Connection connection() {
        if (!begun) {
            tell("Could not begin a transaction", TransactionProtocol::beginStep);
            begun = true;
        }
        if (forWork == null) {
            forWork = new WorkConnection(protocol().connection);
        }
        return forWork.guarded();
    }

    @Override
    public void undoWork() {
        tell("Could not undo the work", TransactionProtocol::undoWork);
    }

    @Override
    public void workFailed(Throwable thrown) {
        for (Throwable link : Causes.chain(thrown).toList()) {
            if (link instanceof SQLException e) {
                callerKnowsOfRollback |= store.tables().dialect().reportsRollback(e);
                classify(e);
            }
        }
    }

    @Override
    public void complete(List<Write> writes) {
        // From here the database answers duplicates, so none hears "in progress" after the commit.
        stopRunning();
        tell("Could not store the record", sql -> {
            sql.record(writes);
            finish(sql);
        });
    }

    @Override
    public boolean toleratesRenewals() {
        return ask("Could not begin a transaction", TransactionProtocol::toleratesRenewals);
    }

    @Override
    public boolean replace(long stamp, Write write) {
        stopRunning();
        return ask("Could not store the record", sql -> {
            boolean replaced = sql.endStep(stamp, write);
            if (replaced) {
                finish(sql);
            }
            return replaced;
        });
    }

    private void finish(TransactionProtocol sql) throws SQLException {
        if (sql.joined) {
            store.durability().checkFiles();
            sql.release();
        } else {
            commit(sql);
        }
        completed = true;
    }

    private void commit(TransactionProtocol sql) {
        try {
            sql.commit();
            SqlFailure.runAfterWrite(() -> store.durability().afterCommit(sql.connection));
        } catch (SQLException e) {
            SqlFailure fault = classify(e);
            if (fault == SqlFailure.UNKNOWN) {
                store.durability().commitAbandoned();
            }
            throw fault.report("The commit failed", e);
        }
    }

    private SqlFailure classify(SQLException failure) {
        SqlFailure fault = SqlFailure.of(store.tables().dialect(), failure);
        onWrongServer |= fault == SqlFailure.WRONG_SERVER;
        return fault;
    }

    @Override
    public void close() {
        stopRunning();
        TransactionProtocol sql = protocol;
        if (sql == null || closed) {
            return;
        }
        closed = true;
        if (loan != null) {
            end(loan);
        } else if (!completed) {
            leave(sql.connection);
            evictIfOnWrongServer(sql.connection);
        }
    }

    /** A connection that its user has made read-only gives the same errors as one to a standby. */
    private void evictIfOnWrongServer(Connection connection) {
        if (onWrongServer) {
            Sql.quietly(() -> {
                if (!connection.isReadOnly()) {
                    ConnectionPools.evict(
                            store.dataSource(), connection, store.tables().dialect());
                }
            });
        }
    }

    private void end(TransactionConnections.Loan borrowed) {
        boolean pristine = false;
        try {
            tell("Could not end the transaction", sql -> sql.end(completed));
            pristine = !onWrongServer && (forWork == null || !forWork.mayHaveNewSettings());
            evictIfOnWrongServer(borrowed.connection());
        } catch (RuntimeException e) {
            // Turning auto-commit back on, as a pool would, commits whatever is still open.
            log.debug("Dropping a connection whose transaction may be open", e);
            ConnectionPools.sever(borrowed.connection());
        } finally {
            store.lender().giveBack(borrowed, pristine);
        }
    }

    /**
     * If Semel's part cannot be undone alone, the caller's transaction is no longer the one that was joined. What is
     * open may be writes without their record, and a caller that has not been told must not go on to commit.
     */
    private void leave(Connection connection) {
        try {
            tell("Could not undo the call", TransactionProtocol::undo);
        } catch (RuntimeException e) {
            if (store.tables().dialect().isEmbedded()) {
                // A pool does not notice that an embedded connection is closed, and would go on lending it.
                rolledBack();
            } else if (!callerKnowsOfRollback || !rolledBack()) {
                log.warn("Closing a connection so that the rest of its transaction cannot commit. {}", e.getMessage());
                ConnectionPools.sever(connection);
            }
        }
    }

    private boolean rolledBack() {
        try {
            tell("Could not roll back", sql -> sql.connection.rollback());
            return true;
        } catch (RuntimeException e) {
            return false;
        }
    }

    private void stopRunning() {
        if (forWork != null) {
            forWork.end();
        }
        won.forEach(id -> store.stopped(id, this));
        won.clear();
    }

    private TransactionProtocol protocol() {
        if (protocol == null) {
            try {
                // Connecting would make an empty file in the place of one that was deleted.
                store.durability().checkFiles();
            } catch (SQLException e) {
                throw notApplied("Could not begin a transaction", e);
            }
            loan = store.lender().borrow();
            protocol = store.ownProtocol(loan.connection());
        }
        return protocol;
    }

    private void tell(String what, Command command) {
        ask(what, sql -> {
            command.run(sql);
            return true;
        });
    }

    /** Runs Semel's own statements under the store's time-out. Short of a commit, no failure leaves a doubt. */
    private <T> T ask(String what, Query<T> query) {
        TransactionProtocol sql = protocol();
        try {
            int usual = sql.connection.getNetworkTimeout();
            sql.connection.setNetworkTimeout(
                    Runnable::run, Math.toIntExact(store.timeout().toMillis()));
            try {
                return query.run(sql);
            } finally {
                Sql.quietly(() -> sql.connection.setNetworkTimeout(Runnable::run, usual));
            }
        } catch (SQLException e) {
            throw notApplied(what, e);
        }
    }

    private StoreException notApplied(String what, SQLException failure) {
        SqlFailure fault = classify(failure);
        return (fault == SqlFailure.UNKNOWN ? SqlFailure.REFUSED : fault).report(what, failure);
    }
}
