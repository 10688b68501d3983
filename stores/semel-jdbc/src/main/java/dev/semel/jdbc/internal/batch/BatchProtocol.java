package dev.semel.jdbc.internal.batch;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The statements with which a dialect changes records. Every method gets a connection in auto-commit mode and commits
 * before it returns. It skips a record that another transaction has locked, and does not wait for it.
 */
public interface BatchProtocol {

    /** Changes the session settings that the other methods rely on, and returns how to restore them. */
    default Sql.Action prepare(Connection connection) throws SQLException {
        return () -> {};
    }

    /**
     * Returns whether a caller's thread may use the connection: it behaves the same on every thread, and a call on it
     * ends with the network timeout, without connecting again. This takes no round trip.
     */
    default boolean suitsAnyThread(Connection connection) {
        return false;
    }

    /** Returns whether {@link #apply} takes any mix of writes. If not, it gets claims, replacements or one removal. */
    default boolean mixesWrites() {
        return true;
    }

    /**
     * Commits all the batch's writes that are possible, or fails and commits none. Then reads the records for its reads
     * and for the claims that lost, up to {@link RequestBatch#MAX_READ_BYTES}.
     */
    RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException;

    int purge(Connection connection, int limit) throws SQLException;

    /** Runs the work in one transaction at READ COMMITTED, and commits it durably. */
    <T> T inTransaction(Connection connection, Sql.Work<T> work) throws SQLException;

    /** Fails with no room if the statement is too large to send. The default accepts every size. */
    default void checkFits(String sql, @Nullable Object[] values) throws SQLException {}

    /** Runs a statement that writes, commits it durably, and returns how many rows it changed. */
    default int update(Connection connection, String sql, Object... values) throws SQLException {
        return Sql.update(connection, sql, values);
    }

    /** Commits a write as {@link #update} does, and returns the rows of a query that sees it. */
    default <T> List<T> updateAndQuery(
            Connection connection, String update, Object[] updateValues, String query, Sql.Row<T> row, Object... values)
            throws SQLException {
        update(connection, update, updateValues);
        return SqlFailure.afterWrite(connection, same -> Sql.query(same, query, row, values));
    }

    /** Runs a query that should use an index. */
    default <T> List<T> query(Connection connection, String sql, Sql.Row<T> row, Object... values) throws SQLException {
        return Sql.query(connection, sql, row, values);
    }
}
