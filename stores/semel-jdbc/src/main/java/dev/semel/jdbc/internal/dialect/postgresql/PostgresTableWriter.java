package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.guard.ColumnValues;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.OnConflictWriter;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Types;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Guarded writes for PostgreSQL. */
final class PostgresTableWriter extends OnConflictWriter {
    private static final String RELEASE = "RELEASE SAVEPOINT semel_guard";

    PostgresTableWriter(Connection connection, DatabaseTraits dialect, List<Identifier> name) {
        super(connection, dialect, name, "\"", TableWriter::lowerCase);
    }

    @Override
    public boolean insertOnce(ColumnValues key, ColumnValues row) throws SQLException {
        try {
            return super.insertOnce(key, row);
        } catch (SQLException e) {
            if (!SqlFailure.hasState(e, "40001")) {
                throw e;
            }
        }
        // A serialization failure: either the key's row is newer than the snapshot, or the transaction cannot be
        // serialized. Only in the first case does a plain insert report a duplicate.
        try {
            runInSavepoint(insert(row), row);
            return true;
        } catch (SQLException e) {
            if (dialect.reportsDuplicateKey(e)) {
                return false;
            }
            throw e;
        }
    }

    /** Two equal rows inserted at the same moment can collide on another unique key first. A second try finds the key. */
    @Override
    protected int runInsert(String sql, ColumnValues row) throws SQLException {
        try {
            return runInSavepoint(sql, row);
        } catch (SQLException e) {
            if (!dialect.reportsDuplicateKey(e)) {
                throw e;
            }
            return runInSavepoint(sql, row);
        }
    }

    /** Any error fails the whole transaction, unless it is rolled back to a savepoint. That is sent with the statement. */
    private int runInSavepoint(String sql, ColumnValues row) throws SQLException {
        return connection.getAutoCommit()
                ? update(sql, row.values())
                : run("SAVEPOINT semel_guard; " + sql + "; " + RELEASE, this::countOrUndo, row.values());
    }

    private int countOrUndo(PreparedStatement script) throws SQLException {
        try {
            script.execute();
        } catch (SQLException failure) {
            try {
                run("ROLLBACK TO SAVEPOINT semel_guard; " + RELEASE, PreparedStatement::execute);
            } catch (SQLException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
        script.getMoreResults();
        return script.getUpdateCount();
    }

    @Override
    protected String lockingClause() {
        return " FOR NO KEY UPDATE";
    }

    /** Binds a string without a type, like a literal, so that it also fits an enum, uuid or json column. */
    @Override
    protected void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value instanceof String) {
            statement.setObject(index, value, Types.OTHER);
        } else {
            super.bind(statement, index, value);
        }
    }
}
