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
import org.jspecify.annotations.Nullable;

/**
 * One dialect's statements in one transaction. {@link SqlTransaction} calls them in one of these orders, and after any
 * failure goes straight to the last.
 *
 * <pre>
 *   own      claim, [undoWork], record, commit, end
 *   joined   claim, [undoWork], record, release; or else undo
 *   step     toleratesRenewals, beginStep, endStep, commit, end
 * </pre>
 */
public abstract class TransactionProtocol {
    /** Makes the protocol for a connection, without using it. */
    public interface Factory {
        TransactionProtocol on(Connection connection, boolean joined);

        /** Whether a transaction of Semel's own can claim with completed records, and keep its work from committing. */
        default boolean acceptsCompletedClaims() {
            return false;
        }
    }

    protected final SqlTransactions store;
    protected final Tables tables;
    protected final Connection connection;
    protected final boolean joined;
    private boolean turnedOffAutoCommit;

    protected TransactionProtocol(SqlTransactions store, Connection connection, boolean joined) {
        this.store = store;
        this.tables = store.tables();
        this.connection = connection;
        this.joined = joined;
    }

    /**
     * Claims ids, given in ascending order. An id that is left out of the answer is busy.
     *
     * @param claims unfinished records, which are what others find if the work commits behind Semel's back;
     *     or completed ones, where the factory {@linkplain Factory#acceptsCompletedClaims allows} that
     */
    protected abstract Map<RecordId, Claim> claim(List<Write> claims, boolean undoable) throws SQLException;

    /** Undoes all that was written since the claim. */
    protected abstract void undoWork() throws SQLException;

    /** Writes the completed records, now or with what follows. Either fails unless the claim's transaction is open. */
    protected abstract void record(List<Write> writes) throws SQLException;

    /** Leaves the work and its records to the caller's transaction. */
    protected abstract void release() throws SQLException;

    /** Takes the claim and the work out of the caller's transaction, or fails if that has ended. */
    protected abstract void undo() throws SQLException;

    /** Whether {@link #endStep} sees what other connections wrote during the step. */
    protected boolean toleratesRenewals() throws SQLException {
        return connection.getTransactionIsolation() <= Connection.TRANSACTION_READ_COMMITTED;
    }

    /** Starts a transaction of Semel's own. A BEGIN would not do: after a deadlock, later writes would each commit. */
    protected void begin() throws SQLException {
        if (!joined && connection.getAutoCommit()) {
            turnedOffAutoCommit = true;
            connection.setAutoCommit(false);
        }
    }

    /** A step has no claim to lose, so a savepoint is the witness that its transaction lasted. */
    protected void beginStep() throws SQLException {
        begin();
        Sql.execute(connection, "SAVEPOINT semel_step");
    }

    protected final boolean endStep(long stamp, Write write) throws SQLException {
        try {
            Sql.execute(connection, "RELEASE SAVEPOINT semel_step");
        } catch (SQLException e) {
            throw SqlFailure.of(tables.dialect(), e) == SqlFailure.REFUSED ? carriedOn() : e;
        }
        return replace(stamp, write);
    }

    protected final boolean replace(long stamp, Write write) throws SQLException {
        return update(tables.sql(RecordRows.REPLACE), RecordRows.replacement(stamp, write)) > 0;
    }

    protected int update(String sql, @Nullable Object... values) throws SQLException {
        return Sql.update(connection, sql, values);
    }

    protected void commit() throws SQLException {
        connection.commit();
    }

    /** Leaves a borrowed connection as it was found. */
    protected void end(boolean committed) throws SQLException {
        if (!committed && !connection.getAutoCommit()) {
            connection.rollback();
        }
        if (turnedOffAutoCommit) {
            connection.setAutoCommit(true);
        }
    }

    protected static SQLException carriedOn() {
        SQLException refusal = SqlFailure.REFUSED.exception(
                "the work carried on after an error that had failed its whole transaction, as a"
                        + " deadlock does, and any error in PostgreSQL. Let such an error out of the work");
        refusal.initCause(new SQLException("The transaction has failed", "25P02"));
        return refusal;
    }

    protected static StoreException endedByWork(SQLException evidence) {
        return new StoreException(
                Kind.UNKNOWN,
                "The transaction ended while the work ran. Work must not commit or roll back, nor change the schema"
                        + " where that commits",
                evidence);
    }

    /** Sleeps, unless the thread is interrupted, and says whether it did. */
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
