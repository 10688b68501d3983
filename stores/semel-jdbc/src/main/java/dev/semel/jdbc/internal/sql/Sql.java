package dev.semel.jdbc.internal.sql;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Runs single statements with bound values. */
public final class Sql {
    private static final Logger log = LoggerFactory.getLogger(Sql.class);

    /** Something done on a connection. */
    public interface Work<T> {
        T run(Connection connection) throws SQLException;
    }

    /** Reads the current row. */
    public interface Row<T> {
        T read(ResultSet row) throws SQLException;
    }

    /** A step without a result, such as restoring a setting. */
    public interface Action {
        void run() throws SQLException;
    }

    private Sql() {}

    /** Runs a clean-up step, and only logs its failure. */
    public static void quietly(Action cleanUp) {
        try {
            cleanUp.run();
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not clean up a connection", e);
        }
    }

    /** Returns {@code count} copies of the text, separated by commas. */
    public static String repeat(String text, int count) {
        return String.join(", ", Collections.nCopies(count, text));
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public static int update(Connection connection, String sql, @Nullable Object... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            return bind(statement, values).executeUpdate();
        }
    }

    public static <T> List<T> query(Connection connection, String sql, Row<T> row, @Nullable Object... values)
            throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            // Not executeQuery, for which some drivers refuse a statement that does not start like a query.
            bind(statement, values).execute();
            return readAll(statement.getResultSet(), row);
        }
    }

    public static <T> Optional<T> first(Connection connection, String sql, Row<T> row, @Nullable Object... values)
            throws SQLException {
        return query(connection, sql, row, values).stream().findFirst();
    }

    /** Runs a query that always returns one row. */
    public static <T> T one(Connection connection, String sql, Row<T> row, @Nullable Object... values)
            throws SQLException {
        return query(connection, sql, row, values).get(0);
    }

    /** Reads every row, and closes the result. */
    public static <T> List<T> readAll(ResultSet result, Row<T> row) throws SQLException {
        try (result) {
            List<T> rows = new ArrayList<>();
            while (result.next()) {
                rows.add(row.read(result));
            }
            return rows;
        }
    }

    /** Binds the values in order. A null is a BIGINT. */
    public static PreparedStatement bind(PreparedStatement statement, @Nullable Object... values) throws SQLException {
        // Reads all rows at once. A default fetch size would open a cursor, which breaks a compound statement.
        statement.setFetchSize(0);
        int index = 1;
        for (Object value : values) {
            if (value == null) {
                statement.setNull(index++, Types.BIGINT);
            } else if (value instanceof byte[] bytes) {
                statement.setBytes(index++, bytes);
            } else {
                statement.setObject(index++, value);
            }
        }
        return statement;
    }

    /** Runs the work between {@code begin} and a commit, on a connection in auto-commit mode. */
    public static <T> T inTransaction(Connection connection, String begin, Work<T> work) throws SQLException {
        execute(connection, begin);
        try {
            T result = work.run(connection);
            execute(connection, "COMMIT");
            return result;
        } catch (SQLException | RuntimeException e) {
            rollBackAfter(e, connection);
            throw e;
        }
    }

    /** Runs the work and commits, with auto-commit turned off meanwhile. */
    static <T> T inJdbcTransaction(Connection connection, Work<T> work) throws SQLException {
        connection.setAutoCommit(false);
        T result;
        try {
            result = work.run(connection);
            connection.commit();
        } catch (SQLException | RuntimeException e) {
            // If this fails too, the outcome counts as unknown, and so the connection is dropped.
            SqlFailure.runAfterWrite(() -> {
                connection.rollback();
                connection.setAutoCommit(true);
            });
            throw e;
        }
        SqlFailure.runAfterWrite(() -> connection.setAutoCommit(true));
        return result;
    }

    /** Rolls back a transaction that was begun in SQL. That fails if the first failure has already ended it. */
    public static void rollBackAfter(Exception failure, Connection connection) {
        try {
            execute(connection, "ROLLBACK");
        } catch (SQLException e) {
            failure.addSuppressed(e);
        }
    }
}
