package dev.semel.jdbc.internal.batch;

import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;

/**
 * How one dialect changes records. Every method gets a connection in auto-commit mode, commits before it returns, and
 * passes over a record that another transaction has locked rather than wait for it.
 */
public interface BatchProtocol {

    /** Makes the session settings that the other methods rely on. */
    default Sql.Action prepare(Connection connection) throws SQLException {
        return () -> {};
    }

    /** Whether {@link #apply} commits any mix of writes together. If not, it gets claims, replacements or one removal. */
    default boolean mixesWrites() {
        return true;
    }

    /**
     * Makes all of the batch's writes that can be made, or fails and makes none. Then reads the records of its reads
     * and of the claims that were not written, keeping to {@link RequestBatch#MAX_READ_BYTES}.
     */
    RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException;

    int purge(Connection connection, int limit) throws SQLException;

    /** Runs a statement that writes, commits it durably, and returns how many rows it changed. */
    default int update(Connection connection, String sql, Object... values) throws SQLException {
        return Sql.update(connection, sql, values);
    }

    /** Runs a query that has an index made for it. */
    default <T> List<T> query(Connection connection, String sql, Sql.Row<T> row, Object... values) throws SQLException {
        return Sql.query(connection, sql, row, values);
    }
}
