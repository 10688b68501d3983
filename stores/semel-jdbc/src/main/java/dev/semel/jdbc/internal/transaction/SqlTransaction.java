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
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The steps of a transaction, which are the same in every dialect. It limits the time of Semel's own statements,
 * classifies each failure, and ensures that nothing half done can be committed. A {@link TransactionProtocol} has the
 * SQL.
 */
public final class SqlTransaction implements Transaction {
    private static final Logger log = LoggerFactory.getLogger(SqlTransaction.class);
    private static final Comparator<Write> BY_ID = Comparator.comparing(Write::id);

    private interface Query<T> {
        T run(TransactionProtocol protocol) throws SQLException;
    }

    private interface Command {
        void run(TransactionProtocol protocol) throws SQLException;
    }

    private final SqlTransactions store;
    private final @Nullable HandedOverTransaction handed;

    private final List<RecordId> won = new ArrayList<>();
    private @Nullable TransactionProtocol protocol;
    private TransactionConnections.@Nullable Borrowed borrowed;
    private @Nullable WorkConnection workConnection;
    private @Nullable WorkMonitor monitor;

    /** The claim of a lone call that has no savepoint. */
    private @Nullable Write loneClaim;

    private @Nullable Function<RecordId, Write> unwrittenClaims;

    private boolean begun;
    private boolean committedByAutoCommit;
    private boolean completed;
    private boolean closed;
    private boolean hasNoSavepoint;
    private boolean callerKnowsOfRollback;
    private boolean onWrongServer;

    /**
     * Without a transaction to join, it borrows a connection at first use. A call that is refused earlier needs none.
     */
    SqlTransaction(SqlTransactions store, @Nullable TransactionProtocol open, @Nullable HandedOverTransaction handed) {
        this.store = store;
        this.protocol = open;
        this.handed = handed;
    }

    @Override
    public List<Claim> claimWithRecords(List<Write> records, Function<RecordId, Write> claimOf) {
        if (!canStartOver() || !(store.protocols.blocksCommits() || canMonitor())) {
            return Transaction.super.claimWithRecords(records, claimOf);
        }
        unwrittenClaims = store.protocols.blocksCommits() ? null : claimOf;
        return claim(records, false);
    }

    @Override
    public List<Claim> claim(List<Write> claims, boolean undoable) {
        begun = true;
        List<Write> wanted = new ArrayList<>(claims);
        wanted.removeIf(claim -> store.isRunning(claim.id()));
        wanted.sort(BY_ID);
        Map<RecordId, Claim> decided = wanted.isEmpty()
                ? Map.of()
                : query("Could not claim the key", sql -> {
                    prepare(sql, claims);
                    return sql.claim(wanted, undoable && loneClaim == null);
                });
        List<Claim> answers = new ArrayList<>(claims.size());
        for (Write claim : claims) {
            Claim answer = decided.getOrDefault(claim.id(), new Busy());
            answers.add(answer);
            if (answer instanceof Won) {
                won.add(claim.id());
                store.started(claim.id(), this);
            }
        }
        return answers;
    }

    @Override
    public boolean postponeClaim(Write claim) {
        if (!canStartOver() || !canMonitor() || !store.startedAlone(claim.id(), this)) {
            return false;
        }
        won.add(claim.id());
        if (protocol().holdsSettings) {
            stopRunning();
            return false;
        }
        begun = true;
        execute("Could not begin a transaction", sql -> {
            prepare(sql, List.of(claim));
            sql.postpone(claim);
        });
        return true;
    }

    private void prepare(TransactionProtocol sql, List<Write> claims) throws SQLException {
        store.durability.beforeClaim(sql.connection, sql.joined);
        boolean alone = claims.size() == 1 && canStartOver();
        loneClaim = alone && !claims.get(0).completed() ? claims.get(0) : null;
        sql.unwrittenClaims = unwrittenClaims;
        sql.monitored = unwrittenClaims != null || (alone && canMonitor());
        sql.direct = sql.monitored
                && ConnectionPools.isUnwrapped(store.dataSource)
                && (handed == null || handed.owner.borrowsFrom(store.dataSource));
        sql.isolation = handed == null ? null : handed.owner.isolation();
    }

    private boolean canStartOver() {
        return store.protocols.postponesClaims() && (protocol == null || !(protocol.joined || protocol.holdsSettings));
    }

    private boolean canMonitor() {
        return handed == null || handed.owner.usesOnlyThisConnection();
    }

    @Override
    public Connection connection() {
        if (!begun) {
            execute("Could not begin a transaction", TransactionProtocol::beginStep);
            begun = true;
        }
        if (workConnection == null) {
            TransactionProtocol sql = protocol();
            monitor = sql.monitored ? new WorkMonitor(() -> writeClaims(sql), e -> spoils(sql, e)) : null;
            workConnection = new WorkConnection(sql.connection, monitor, handed != null);
        }
        return handed == null ? workConnection.guarded() : handed.guardWith(workConnection);
    }

    private void writeClaims(TransactionProtocol sql) throws SQLException {
        if (sql.owesClaims()) {
            withinTimeout(sql, same -> {
                sql.writeClaims();
                return true;
            });
        }
    }

    /** In case of doubt, a claim that is in the table will show a rollback by being gone. */
    private static boolean spoils(TransactionProtocol sql, SQLException e) {
        return sql.hasRolledBack(e) || (sql.postponed != null && sql.mayHaveRolledBack(e));
    }

    @Override
    public Claim undoWork() {
        Write claim = loneClaim;
        if (claim == null) {
            execute("Could not undo the work", TransactionProtocol::undoWork);
            return new Won();
        }
        endWork();
        monitor = null;
        execute("Could not undo the work", sql -> {
            sql.end(false);
            protocol = store.protocols.on(sql.connection, false);
        });
        // Another stamp tells it from the first claim, which is still there if the work has committed.
        List<Write> second =
                List.of(new Write(claim.id(), ~claim.stamp(), false, claim.term(), claim.header(), claim.payload()));
        Claim again = query("Could not claim the key", sql -> {
            prepare(sql, second);
            return sql.claim(second, false).getOrDefault(claim.id(), new Busy());
        });
        if (again instanceof Found found && found.record().stamp() == claim.stamp()) {
            throw TransactionProtocol.endedByWork(null);
        }
        return again;
    }

    @Override
    public void workFailed(Throwable thrown) {
        for (Throwable link : Causes.chain(thrown).toList()) {
            if (link instanceof SQLException e) {
                callerKnowsOfRollback |= store.tables.dialect().reportsRollback(e);
                classify(e);
            }
        }
    }

    @Override
    public void complete(List<Write> writes) {
        // From here the database answers duplicates, so that none is told "in progress" after the commit.
        stopRunning();
        execute("Could not store the record", sql -> {
            if (monitor != null) {
                monitor.checkNotSpoiled();
            }
            sql.record(writes);
            finish(sql);
        });
    }

    @Override
    public boolean toleratesRenewals() {
        return query("Could not begin a transaction", TransactionProtocol::toleratesRenewals);
    }

    @Override
    public boolean replace(long stamp, Write write) {
        stopRunning();
        return query("Could not store the record", sql -> {
            if (sql.joined) {
                return replaceJoined(sql, stamp, write);
            }
            boolean replaced = sql.endStep(stamp, write);
            if (replaced) {
                finish(sql);
            }
            return replaced;
        });
    }

    /** One statement, which leaves nothing to undo unless it fails. */
    private boolean replaceJoined(TransactionProtocol sql, long stamp, Write write) throws SQLException {
        hasNoSavepoint = true;
        boolean replaced = sql.replace(stamp, write);
        store.durability.checkFiles();
        completed = true;
        return replaced;
    }

    private void finish(TransactionProtocol sql) throws SQLException {
        if (sql.joined) {
            store.durability.checkFiles();
            sql.release();
        } else if (handed == null || handed.beginCommit()) {
            commit(sql);
        } else {
            sql.leaveOpen();
        }
        completed = true;
    }

    private void commit(TransactionProtocol sql) {
        try {
            committedByAutoCommit = autoCommitFollows(sql) && sql.commitByAutoCommit();
            if (!committedByAutoCommit) {
                sql.commit();
            }
            SqlFailure.runAfterWrite(() -> store.durability.afterCommit(sql.connection));
        } catch (SQLException e) {
            SqlFailure kind = classify(e);
            if (kind == SqlFailure.UNKNOWN) {
                store.durability.commitAbandoned();
            }
            throw kind.report("The commit failed", e);
        }
    }

    /** Work that was not seen may have turned auto-commit on in SQL. Then turning it on would commit nothing. */
    private boolean autoCommitFollows(TransactionProtocol sql) {
        return monitor != null
                && monitor.sawOnlyQueriesAndWrites()
                && (handed == null ? sql.restoresAutoCommit() : handed.owner.restoresAutoCommit());
    }

    private SqlFailure classify(SQLException failure) {
        SqlFailure kind = SqlFailure.of(store.tables.dialect(), failure);
        onWrongServer |= kind == SqlFailure.WRONG_SERVER;
        return kind;
    }

    @Override
    public void close() {
        stopRunning();
        TransactionProtocol sql = protocol;
        if (sql == null || closed) {
            return;
        }
        closed = true;
        if (borrowed != null) {
            boolean unchanged = false;
            try {
                unchanged = end(sql)
                        && !onWrongServer
                        && !sql.holdsSettings
                        && (workConnection == null || !workConnection.mayHaveNewSettings());
            } finally {
                store.connections.giveBack(borrowed, unchanged);
            }
        } else if (handed != null) {
            if (completed) {
                handed.takeBack();
            } else {
                end(sql);
            }
            if (completed ? handed.commitWasSent() : handed.owner.onlyEndRemains()) {
                handed.ended(committedByAutoCommit);
            }
        } else if (!completed) {
            undoJoined(sql.connection);
            evictIfOnWrongServer(sql.connection);
        }
    }

    /** A connection that its user has made read-only gives the same errors as one to a standby. */
    private void evictIfOnWrongServer(Connection connection) {
        if (onWrongServer) {
            Sql.quietly(() -> {
                if (!connection.isReadOnly()) {
                    ConnectionPools.evict(store.dataSource, connection, store.tables.dialect());
                }
            });
        }
    }

    /** Rolls back unless it completed, and returns whether the connection is still open. */
    private boolean end(TransactionProtocol sql) {
        try {
            execute("Could not end the transaction", same -> sql.end(completed));
            evictIfOnWrongServer(sql.connection);
            return true;
        } catch (RuntimeException e) {
            // Turning auto-commit back on, as a pool would, commits whatever is still open.
            log.debug("Dropping a connection whose transaction may be open", e);
            ConnectionPools.forceClose(sql.connection);
            return false;
        }
    }

    /**
     * Undoes Semel's part of a joined transaction. If that fails, the joined transaction has ended, and the open one
     * may hold writes without their record. A caller that does not know this must not be able to commit them.
     */
    private void undoJoined(Connection connection) {
        try {
            execute("Could not undo the call", sql -> {
                if (hasNoSavepoint) {
                    throw new SQLException("its failed write may have ended the whole transaction");
                }
                sql.undo();
            });
        } catch (RuntimeException e) {
            if (store.tables.dialect().isEmbedded()) {
                // A pool does not notice that an embedded connection is closed, and would go on lending it.
                rolledBack();
            } else if (!callerKnowsOfRollback || !rolledBack()) {
                log.warn("Closing a connection so that the rest of its transaction cannot commit. {}", e.getMessage());
                ConnectionPools.forceClose(connection);
            }
        }
    }

    private boolean rolledBack() {
        try {
            execute("Could not roll back", sql -> sql.connection.rollback());
            return true;
        } catch (RuntimeException e) {
            return false;
        }
    }

    private void endWork() {
        if (workConnection != null) {
            workConnection.end();
        }
    }

    private void stopRunning() {
        endWork();
        won.forEach(id -> store.stopped(id, this));
        won.clear();
    }

    private TransactionProtocol protocol() {
        if (protocol == null) {
            try {
                // Connecting would create an empty file in the place of a deleted one.
                store.durability.checkFiles();
            } catch (SQLException e) {
                throw notApplied("Could not begin a transaction", e);
            }
            borrowed = store.connections.borrow();
            protocol = store.protocols.on(borrowed.connection(), false);
            protocol.holdsSettings = holdsSettings(borrowed.connection());
        }
        return protocol;
    }

    private boolean holdsSettings(Connection connection) {
        try {
            return store.protocols.postponesClaims()
                    && !connection.getAutoCommit()
                    && !store.protocols.canTakeOver(connection);
        } catch (SQLException e) {
            throw notApplied("Could not begin a transaction", e);
        }
    }

    private void execute(String what, Command command) {
        query(what, sql -> {
            command.run(sql);
            return true;
        });
    }

    /** Runs Semel's own statements within the store's timeout. Before the commit, every failure means "not applied". */
    private <T> T query(String what, Query<T> query) {
        TransactionProtocol sql = protocol();
        try {
            return withinTimeout(sql, query);
        } catch (SQLException e) {
            throw notApplied(what, e);
        }
    }

    private <T> T withinTimeout(TransactionProtocol sql, Query<T> query) throws SQLException {
        int usual = sql.connection.getNetworkTimeout();
        sql.connection.setNetworkTimeout(Runnable::run, Math.toIntExact(store.timeout.toMillis()));
        try {
            return query.run(sql);
        } finally {
            Sql.quietly(() -> sql.connection.setNetworkTimeout(Runnable::run, usual));
        }
    }

    private StoreException notApplied(String what, SQLException failure) {
        SqlFailure kind = classify(failure);
        return (kind == SqlFailure.UNKNOWN ? SqlFailure.REFUSED : kind).report(what, failure);
    }
}
