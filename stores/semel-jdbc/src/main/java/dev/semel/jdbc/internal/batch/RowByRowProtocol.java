package dev.semel.jdbc.internal.batch;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * H2, with a statement for each row, since only commits are dear in this process.
 *
 * <p>The primary key decides a claim. The read before the insert only keeps it from waiting on a record that is
 * there but locked. H2 cannot skip an uncommitted insert, so that wait is cut short by a small lock time-out.
 */
public final class RowByRowProtocol implements BatchProtocol {
    private static final int LOCK_MILLIS = 10;

    private final String replace;
    private final String remove;
    private final String read;
    private final String isExpired;
    private final String lock;
    private final String insert;
    private final String lockExpired;
    private final String deleteExpired;

    public RowByRowProtocol(Tables tables) {
        replace = tables.sql("""
                UPDATE {p}records
                SET stamp = ?, completed = ?, deadline = coalesce({now} + ?, deadline), header = ?, payload = ?
                WHERE id = ? AND stamp = ? AND NOT completed
                """);
        remove = tables.sql("DELETE FROM {p}records WHERE id = ? AND stamp = ? AND NOT completed");
        read = tables.sql("SELECT {record} FROM {p}records r WHERE id = ?");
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
    public boolean mixesWrites() {
        return true;
    }

    @Override
    public RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException {
        return batch.hasWrites()
                ? Sql.inTransaction(connection, "BEGIN", open -> run(open, batch))
                : run(connection, batch);
    }

    private RequestBatch.Result run(Connection connection, RequestBatch batch) throws SQLException {
        RequestBatch.Result result = new RequestBatch.Result();
        try (Statements statements = new Statements(connection)) {
            for (Write write : batch.claims()) {
                if (claim(statements, write)) {
                    result.written().add(write.id());
                }
            }
            for (StoreRequest.Replace task : batch.replacements()) {
                if (replace(statements, task.stamp, task.write)) {
                    result.written().add(task.write.id());
                }
            }
            for (StoreRequest.Remove task : batch.removals()) {
                if (tryLock(statements, task.id) && statements.changes(remove, task.id.bytes(), task.stamp)) {
                    result.written().add(task.id);
                }
            }
            read(statements, batch, result);
        }
        return result;
    }

    private boolean replace(Statements statements, long stamp, Write write) throws SQLException {
        return tryLock(statements, write.id()) && statements.changes(replace, RecordRows.replacement(stamp, write));
    }

    private void read(Statements statements, RequestBatch batch, RequestBatch.Result result) throws SQLException {
        long bytes = 0;
        for (RecordId id : batch.wanted(result.written())) {
            if (bytes >= RequestBatch.MAX_READ_BYTES) {
                result.unread().add(id);
            } else {
                Optional<StoredRecord> record = statements.first(read, RecordRows::record, id);
                record.ifPresent(result::add);
                bytes += record.map(found -> found.payload().length).orElse(0);
            }
        }
    }

    /** Stores the record unless an unexpired one is there, and says whether it did. */
    private boolean claim(Statements statements, Write write) throws SQLException {
        Object id = write.id().bytes();
        Optional<Boolean> expired = statements.first(isExpired, row -> row.getBoolean(1), write.id());
        boolean free = expired.isEmpty()
                || (expired.get() && tryLock(statements, write.id()) && statements.changes(deleteExpired, id));
        return free
                && statements.changes(
                        insert, id, write.stamp(), RecordRows.term(write), write.header(), write.payload());
    }

    /** Locks the record, or answers false if it cannot do so at once. */
    private boolean tryLock(Statements statements, RecordId id) throws SQLException {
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

    /** Prepares each statement once for a whole batch. */
    private static final class Statements implements AutoCloseable {
        private final Connection connection;
        private final Map<String, PreparedStatement> prepared = new HashMap<>();

        private Statements(Connection connection) {
            this.connection = connection;
        }

        /** Runs a write, and says whether it changed a row. */
        boolean changes(String sql, @Nullable Object... values) throws SQLException {
            return Sql.bind(prepare(sql), values).executeUpdate() > 0;
        }

        /** Runs a query whose one parameter is an id. */
        <T> Optional<T> first(String sql, Sql.Row<T> row, RecordId id) throws SQLException {
            PreparedStatement statement = prepare(sql);
            statement.setBytes(1, id.bytes());
            return Sql.readAll(statement.executeQuery(), row).stream().findFirst();
        }

        private PreparedStatement prepare(String sql) throws SQLException {
            PreparedStatement statement = prepared.get(sql);
            if (statement == null) {
                statement = connection.prepareStatement(sql);
                prepared.put(sql, statement);
            }
            return statement;
        }

        @Override
        public void close() throws SQLException {
            for (PreparedStatement statement : prepared.values()) {
                statement.close();
            }
        }
    }
}
