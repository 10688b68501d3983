package dev.semel.jdbc;

import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Optional;

/**
 * H2. The primary key decides a claim. The read before the insert only keeps it from waiting on a record that is
 * there but locked. H2 cannot skip an uncommitted insert, so that wait is cut short by a small lock time-out.
 */
final class H2Protocol extends EmbeddedProtocol {
    private static final int LOCK_MILLIS = 10;

    private final String isExpired;
    private final String lock;
    private final String insert;
    private final String lockExpired;
    private final String deleteExpired;

    H2Protocol(Tables tables) {
        super(tables, "BEGIN");
        isExpired = tables.sql("SELECT completed AND deadline <= {now} FROM {p}records WHERE id = ?");
        lock = tables.sql("SELECT TRUE FROM {p}records WHERE id = ? FOR UPDATE SKIP LOCKED");
        insert = tables.sql("""
                INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
                VALUES (?, ?, FALSE, {now}, {now} + ?, ?, ?)
                """);
        lockExpired = tables.sql("""
                SELECT id FROM {p}records WHERE completed = TRUE AND deadline <= {now}
                FETCH FIRST ? ROWS ONLY FOR UPDATE SKIP LOCKED
                """);
        deleteExpired = tables.sql("DELETE FROM {p}records WHERE id = ? AND completed AND deadline <= {now}");
    }

    @Override
    public Restore prepare(Connection connection) throws SQLException {
        int isolation = connection.getTransactionIsolation();
        int lockMillis = Sql.query(connection, "SELECT LOCK_TIMEOUT()", row -> row.getInt(1))
                .get(0);
        configure(connection, Connection.TRANSACTION_READ_COMMITTED, LOCK_MILLIS);
        return () -> configure(connection, isolation, lockMillis);
    }

    private static void configure(Connection connection, int isolation, int lockMillis) throws SQLException {
        connection.setTransactionIsolation(isolation);
        Sql.execute(connection, "SET LOCK_TIMEOUT " + lockMillis);
    }

    @Override
    boolean claim(Statements statements, Write write) throws SQLException {
        Object id = write.id().bytes();
        Optional<Boolean> expired = statements.first(isExpired, row -> row.getBoolean(1), write.id());
        boolean free = expired.isEmpty()
                || (expired.get() && tryLock(statements, write.id()) && statements.changes(deleteExpired, id));
        return free && statements.changes(insert, id, write.stamp(), Rows.term(write), write.header(), write.payload());
    }

    @Override
    boolean tryLock(Statements statements, RecordId id) throws SQLException {
        return statements.first(lock, row -> true, id).isPresent();
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return Sql.inTransaction(connection, "BEGIN", open -> {
            int deleted = 0;
            for (Object id : Sql.query(open, lockExpired, row -> row.getBytes(1), limit)) {
                deleted += Sql.update(open, deleteExpired, id);
            }
            return deleted;
        });
    }
}
