package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.guard.ColumnValues;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;
import java.util.Collection;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.UnaryOperator;

/**
 * Guarded writes for MySQL and MariaDB. It inserts plainly, because IGNORE hides other errors, and the count of ON
 * DUPLICATE KEY depends on a setting of the driver.
 */
final class MysqlTableWriter extends TableWriter {
    /** Without this, MariaDB rolls the whole transaction back when a statement meets a row newer than its snapshot. */
    private static final String SEE_LATEST = "SET STATEMENT innodb_snapshot_isolation = OFF FOR ";

    /** InnoDB cannot see a wait for a named lock, so a real deadlock that includes one lasts this long. */
    private static final int LOCK_TIMEOUT_SECONDS = 5;

    private static final int UNKNOWN_VARIABLE = 1193;
    private static final int SUBQUERY_HAS_TWO_ROWS = 1242;

    /** A named lock that is released by closing it. */
    private interface InsertLock extends AutoCloseable {
        @Override
        void close() throws SQLException;
    }

    MysqlTableWriter(Connection connection, DatabaseTraits dialect, List<Identifier> name) {
        super(connection, dialect, name, "`", UnaryOperator.identity());
    }

    @Override
    public boolean insertOnce(ColumnValues key, ColumnValues row) throws SQLException {
        try (InsertLock lock = lockForInsert(key)) {
            return super.insertOnce(key, row);
        }
    }

    /** ON DUPLICATE KEY fires for any unique key. For another key, a subquery with two rows raises an error. */
    @Override
    public void upsert(ColumnValues key, ColumnValues row) throws SQLException {
        ColumnValues others = row.without(key);
        String upsert = insert(row)
                + " ON DUPLICATE KEY UPDATE %1$s = IF(%2$s, %1$s, (SELECT NULL UNION ALL SELECT NULL)), %3$s"
                        .formatted(quote(key.names().get(0)), matching(key), each(others, "%s = ?", ", "));
        try (InsertLock lock = lockForInsert(key)) {
            update(upsert, row.values(), key.values(), others.values());
        } catch (SQLException e) {
            if (e.getErrorCode() != SUBQUERY_HAS_TWO_ROWS) {
                throw e;
            }
            throw new SQLIntegrityConstraintViolationException(
                    "Duplicate entry for a unique key of " + table() + " other than " + key.names(), "23000", 1062, e);
        }
    }

    /**
     * If two inserts wait for an uncommitted row and it rolls back, InnoDB finds a deadlock and rolls one transaction
     * back. This named lock, held for one statement, lets only one insert wait there. It decides nothing: a caller that
     * does not get it in time inserts anyway.
     */
    private InsertLock lockForInsert(ColumnValues key) throws SQLException {
        StringBuilder identity = new StringBuilder(table());
        for (Object value : key.values()) {
            identity.append(' ')
                    .append(value instanceof byte[] bytes ? HexFormat.of().formatHex(bytes) : value);
        }
        List<String> name =
                List.of("semel:" + UUID.nameUUIDFromBytes(identity.toString().getBytes(StandardCharsets.UTF_8)));
        boolean held = tryLock(name, 0) || (!seesRow(key) && tryLock(name, LOCK_TIMEOUT_SECONDS));
        return held ? () -> run("SELECT RELEASE_LOCK(?)", TableWriter::numbers, name) : () -> {};
    }

    private boolean tryLock(List<String> name, int seconds) throws SQLException {
        return run("SELECT GET_LOCK(?, " + seconds + ")", TableWriter::numbers, name)
                .contains(1);
    }

    /** A visible row is committed, or it is this transaction's own row, for which the others wait. */
    private boolean seesRow(ColumnValues key) throws SQLException {
        // At SERIALIZABLE the read would itself wait for the row.
        return connection.getTransactionIsolation() != Connection.TRANSACTION_SERIALIZABLE
                && number(selectRow(key), key.values()) != null;
    }

    /** InnoDB's locking read sees rows that are newer than the snapshot. */
    @Override
    protected boolean wasDuplicateOf(ColumnValues key) throws SQLException {
        return number(selectRow(key) + " LOCK IN SHARE MODE", key.values()) != null;
    }

    @Override
    protected Collection<Set<String>> uniqueKeys() throws SQLException {
        return run(
                "SHOW INDEX FROM " + table() + " WHERE Non_unique = 0",
                show -> readKeys(show.executeQuery(), "Key_name"));
    }

    @Override
    protected <T> T runOnLatestRows(String sql, Execution<T> execution, List<?>... values) throws SQLException {
        if (MysqlDialect.isMariadb(dialect)) {
            try {
                return run(SEE_LATEST + sql, execution, values);
            } catch (SQLException e) {
                if (e.getErrorCode() != UNKNOWN_VARIABLE) {
                    throw e;
                }
            }
        }
        return run(sql, execution, values);
    }
}
