package dev.semel.jdbc.internal.transaction;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.Transaction.Claim;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One dialect's statements in one transaction. {@link SqlTransaction} calls them in one of these orders. After any
 * failure it skips to the last.
 *
 * <pre>
 *   own      claim or postpone, [writeClaims], [undoWork], record, commit or leaveOpen, end
 *   joined   claim, [undoWork], record, release; or else undo
 *   step     toleratesRenewals, beginStep, endStep, commit, end
 * </pre>
 */
public abstract class TransactionProtocol {
    /** Creates the protocol for a connection, without using the connection. */
    public interface Factory {
        TransactionProtocol on(Connection connection, boolean joined);

        /** Returns whether a transaction of Semel's own that claims with completed records fails any commit by the work. */
        default boolean blocksCommits() {
            return false;
        }

        /**
         * Returns whether a lone call in Semel's own transaction can write its claim after its work has begun. Such a
         * call makes no savepoint either: it undoes its work by rolling back, and claims again. Unless the protocol
         * {@link #blocksCommits}, it can also {@link #replaceRecords}.
         */
        default boolean postponesClaims() {
            return false;
        }

        /** Returns whether a transaction that has just been begun for Semel can be rolled back without a loss. */
        default boolean canTakeOver(Connection connection) {
            return postponesClaims();
        }
    }

    protected final SqlTransactions store;
    protected final Tables tables;
    protected final Connection connection;
    protected final boolean joined;

    /** Whether the data source has run SQL in Semel's own transaction, as to set a tenant. A rollback would undo that. */
    protected boolean holdsSettings;

    /** Whether a {@link WorkMonitor} will see all of the work, so that the claim may be {@link #postponed}. */
    protected boolean monitored;

    /**
     * Whether the call is monitored and its connection comes straight from the store's pool, so that nothing may have
     * pointed it at a tenant's tables. Semel or a framework ends such a transaction, whatever the pool has seen of it.
     */
    protected boolean direct;

    /** The claim of a lone call, while it is not in the table. */
    protected @Nullable Write postponed;

    /** Gives the claim of an id, while monitored work runs with completed records in the place of its claims. */
    protected @Nullable Function<RecordId, Write> unwrittenClaims;

    /** The isolation level, if this transaction is known to have its own and not the pool's. */
    protected @Nullable Integer isolation;

    private boolean turnedOffAutoCommit;

    protected TransactionProtocol(SqlTransactions store, Connection connection, boolean joined) {
        this.store = store;
        this.tables = store.tables;
        this.connection = connection;
        this.joined = joined;
    }

    /**
     * Claims ids, given in ascending order. An id that is missing from the result is busy.
     *
     * @param claims unfinished records, which others find if the work wrongly commits; or completed ones, if the
     *     protocol {@linkplain Factory#blocksCommits blocks commits} or has {@link #unwrittenClaims}
     */
    protected abstract Map<RecordId, Claim> claim(List<Write> claims, boolean undoable) throws SQLException;

    /** Begins the transaction without a claim. */
    final void postpone(Write claim) throws SQLException {
        begin();
        postponed = claim;
    }

    final boolean owesClaims() {
        return postponed != null || unwrittenClaims != null;
    }

    /** Writes the claims that are not in the table. If that fails, the transaction must roll back. */
    final void writeClaims() throws SQLException {
        if (unwrittenClaims != null) {
            replaceRecords(unwrittenClaims);
            unwrittenClaims = null;
        }
        Write claim = postponed;
        if (claim != null) {
            insertLate(claim);
            postponed = null;
        }
    }

    /** Overwrites the completed records with which it has won its ids. */
    protected void replaceRecords(Function<RecordId, Write> claimOf) throws SQLException {
        throw new UnsupportedOperationException();
    }

    /** Inserts a record in a transaction that has work to keep, or throws {@link #keyIsTaken}. */
    protected abstract void insertLate(Write write) throws SQLException;

    /** Returns whether, after this error, the transaction may have lost its writes and still accept more. */
    protected boolean mayHaveRolledBack(SQLException e) {
        return false;
    }

    /** Returns whether it certainly has. */
    protected boolean hasRolledBack(SQLException e) {
        return false;
    }

    /** Undoes all that was written since the claim. */
    protected abstract void undoWork() throws SQLException;

    /**
     * Writes the completed records, now or with the next step. That fails unless the claim's transaction is still open.
     */
    protected abstract void record(List<Write> writes) throws SQLException;

    /** Leaves the work and its records to the caller's transaction. */
    protected abstract void release() throws SQLException;

    /** Takes the claim and the work out of the caller's transaction, or fails if that has ended. */
    protected abstract void undo() throws SQLException;

    /** Returns whether {@link #endStep} sees what other connections wrote during the step. */
    protected boolean toleratesRenewals() throws SQLException {
        return connection.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED;
    }

    /**
     * Starts a transaction of Semel's own. Not with BEGIN: after a deadlock, each later write would commit by itself.
     */
    protected void begin() throws SQLException {
        if (!joined && connection.getAutoCommit()) {
            turnedOffAutoCommit = true;
            connection.setAutoCommit(false);
        }
    }

    /** A step inserts no claim, so a savepoint shows later whether its transaction is still the same. */
    protected void beginStep() throws SQLException {
        begin();
        Sql.execute(connection, "SAVEPOINT semel_step");
    }

    protected final boolean endStep(long stamp, Write write) throws SQLException {
        try {
            Sql.execute(connection, "RELEASE SAVEPOINT semel_step");
        } catch (SQLException e) {
            throw SqlFailure.of(tables.dialect(), e) == SqlFailure.REFUSED ? continuedAfterFailure() : e;
        }
        return replace(stamp, write);
    }

    protected boolean replace(long stamp, Write write) throws SQLException {
        return update(tables.sql(RecordRows.REPLACE), RecordRows.replacement(stamp, write)) > 0;
    }

    protected int update(String sql, @Nullable Object... values) throws SQLException {
        return Sql.update(connection, sql, values);
    }

    protected void commit() throws SQLException {
        connection.commit();
    }

    /**
     * Commits by turning auto-commit on, if that is safe and saves a round trip.
     *
     * @return whether it did. The default is false.
     */
    protected boolean commitByAutoCommit() throws SQLException {
        return false;
    }

    /** Returns whether {@link #end} is to turn auto-commit on. */
    final boolean restoresAutoCommit() {
        return turnedOffAutoCommit;
    }

    /** Sends the records, and leaves the commit to the framework that began the transaction. */
    protected void leaveOpen() throws SQLException {}

    /** Leaves a borrowed connection as it was found. */
    protected void end(boolean committed) throws SQLException {
        if (!committed && !connection.getAutoCommit()) {
            connection.rollback();
        }
        if (turnedOffAutoCommit && !connection.getAutoCommit()) {
            connection.setAutoCommit(true);
        }
    }

    protected static SQLException continuedAfterFailure() {
        SQLException refusal = SqlFailure.REFUSED.exception(
                "the work carried on after an error that had failed its whole transaction. A"
                        + " deadlock does that, and in some databases any error does. Let the work throw such an error");
        refusal.initCause(new SQLException("The transaction has failed", "25P02"));
        return refusal;
    }

    protected static SQLException keyIsTaken() {
        return SqlFailure.RACED.exception("another call had the key when the work reached the database");
    }

    protected static StoreException endedByWork(@Nullable SQLException evidence) {
        return new StoreException(
                Kind.UNKNOWN,
                "The transaction ended while the work ran. Work must not commit or roll back, nor change the schema"
                        + " where that commits",
                evidence);
    }

    /** Sleeps, and returns false if the thread is interrupted. */
    protected static boolean pause(long millis) {
        try {
            Thread.sleep(millis);
            return true;
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
    }
}
