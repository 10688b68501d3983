package dev.semel.jdbc.internal.guard;

import static dev.semel.jdbc.guard.Insertion.ALREADY_THERE;
import static dev.semel.jdbc.guard.Insertion.INSERTED;

import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.guard.Columns;
import dev.semel.jdbc.guard.Insertion;
import dev.semel.jdbc.internal.dialect.mysql.MysqlInsertLock;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLIntegrityConstraintViolationException;

/** The inserts of one row, in each dialect. */
public final class Inserts {
    private static final String UNIQUE_VIOLATION = "23505";
    private static final String SERIALIZATION_FAILURE = "40001";
    private static final int MYSQL_DUPLICATE = 1062;
    private static final int MYSQL_SUBQUERY_HAS_TWO_ROWS = 1242;

    private final TableWriter target;
    private final Columns key;
    private final Columns row;
    private final Columns others;
    private final String insert;
    private final String onConflict;

    public Inserts(TableWriter target, Columns key, Columns row) {
        this.target = target;
        this.key = key;
        this.row = row;
        others = row.without(key);
        insert = "INSERT INTO %s (%s) VALUES (%s)"
                .formatted(
                        target.table(),
                        target.list(row),
                        TableWriter.marks(row.names().size()));
        onConflict = insert + " ON CONFLICT (" + target.list(key) + ") ";
    }

    public Insertion insertOnce() throws SQLException {
        return switch (target.dialect) {
            case SQLITE -> target.update(onConflict + "DO NOTHING", row.values()) > 0 ? INSERTED : ALREADY_THERE;
            case POSTGRESQL -> insertOnceInPostgres();
            case H2 -> insertOrLook();
            case MYSQL, MARIADB -> {
                try (MysqlInsertLock turn = MysqlInsertLock.take(target, key)) {
                    yield insertOrLook();
                }
            }
        };
    }

    public void upsert() throws SQLException {
        if (others.names().isEmpty()) {
            insertOnce();
        } else if (target.isInnoDb()) {
            upsertInMysql();
        } else if (target.dialect == Dialect.H2) {
            target.update(
                    "MERGE INTO %s (%s) KEY (%s) VALUES (%s)"
                            .formatted(
                                    target.table(),
                                    target.list(row),
                                    target.list(key),
                                    TableWriter.marks(row.names().size())),
                    row.values());
        } else {
            String upsert = onConflict + "DO UPDATE SET " + target.each(others, "%1$s = excluded.%1$s", ", ");
            if (target.dialect == Dialect.POSTGRESQL) {
                despiteTwin(upsert);
            } else {
                target.update(upsert, row.values());
            }
        }
    }

    /**
     * A plain insert, since IGNORE hides other errors and the count of ON DUPLICATE KEY depends on a driver's setting.
     * The duplicate was of this key if a row has it.
     */
    private Insertion insertOrLook() throws SQLException {
        try {
            target.update(insert, row.values());
            return INSERTED;
        } catch (SQLException e) {
            if (isDuplicate(e) && keyIsTaken()) {
                return ALREADY_THERE;
            }
            throw e;
        }
    }

    private boolean isDuplicate(SQLException e) {
        return target.isInnoDb() ? e.getErrorCode() == MYSQL_DUPLICATE : UNIQUE_VIOLATION.equals(e.getSQLState());
    }

    /** InnoDB's locking read sees past the snapshot. H2 has no such read, but a lone unique key leaves no doubt. */
    private boolean keyIsTaken() throws SQLException {
        String look = "SELECT 1 FROM " + target.table() + " WHERE " + target.matching(key);
        return target.isInnoDb()
                ? target.number(look + " LOCK IN SHARE MODE", key.values()) != null
                : target.number(look, key.values()) != null
                        || UniqueKeys.of(target).size() == 1;
    }

    /** ON DUPLICATE KEY fires for any unique key. A subquery with two rows is how an expression can refuse. */
    private void upsertInMysql() throws SQLException {
        String upsert = insert
                + " ON DUPLICATE KEY UPDATE %1$s = IF(%2$s, %1$s, (SELECT NULL UNION ALL SELECT NULL)), %3$s"
                        .formatted(
                                target.quote(key.names().get(0)),
                                target.matching(key),
                                target.each(others, "%s = ?", ", "));
        try (MysqlInsertLock turn = MysqlInsertLock.take(target, key)) {
            target.update(upsert, row.values(), key.values(), others.values());
        } catch (SQLException e) {
            if (e.getErrorCode() != MYSQL_SUBQUERY_HAS_TWO_ROWS) {
                throw e;
            }
            throw new SQLIntegrityConstraintViolationException(
                    "Duplicate entry for a unique key of " + target.table() + " other than " + key.names(),
                    "23000",
                    MYSQL_DUPLICATE,
                    e);
        }
    }

    private Insertion insertOnceInPostgres() throws SQLException {
        try {
            return despiteTwin(onConflict + "DO NOTHING") > 0 ? INSERTED : ALREADY_THERE;
        } catch (SQLException e) {
            if (!SERIALIZATION_FAILURE.equals(e.getSQLState())) {
                throw e;
            }
        }
        // Either the key's row is newer than the snapshot, or the transaction cannot be serialized. Only the first
        // makes a plain insert report a duplicate.
        try {
            withoutSpoiling(insert);
            return INSERTED;
        } catch (SQLException e) {
            if (isDuplicate(e)) {
                return ALREADY_THERE;
            }
            throw e;
        }
    }

    /** Two equal rows inserted at one moment can collide on another unique key first. A second try meets the key. */
    private int despiteTwin(String sql) throws SQLException {
        try {
            return withoutSpoiling(sql);
        } catch (SQLException e) {
            if (!isDuplicate(e)) {
                throw e;
            }
            return withoutSpoiling(sql);
        }
    }

    /** In PostgreSQL an error spoils the transaction, unless a savepoint, sent with the statement, takes it back. */
    private int withoutSpoiling(String sql) throws SQLException {
        if (target.connection.getAutoCommit()) {
            return target.update(sql, row.values());
        }
        return target.run(
                "SAVEPOINT semel_guard; " + sql + "; RELEASE SAVEPOINT semel_guard", this::countOrUndo, row.values());
    }

    private int countOrUndo(PreparedStatement script) throws SQLException {
        try {
            script.execute();
        } catch (SQLException failure) {
            try {
                target.run(
                        "ROLLBACK TO SAVEPOINT semel_guard; RELEASE SAVEPOINT semel_guard", PreparedStatement::execute);
            } catch (SQLException e) {
                failure.addSuppressed(e);
            }
            throw failure;
        }
        script.getMoreResults();
        return script.getUpdateCount();
    }
}
