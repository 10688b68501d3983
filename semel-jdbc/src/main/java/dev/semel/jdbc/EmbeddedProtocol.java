package dev.semel.jdbc;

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

/** For a database in this process, where statements are cheap and only commits are dear: a statement for each row. */
abstract class EmbeddedProtocol implements Protocol {
    private final String begin;
    private final String replace;
    private final String remove;
    private final String read;

    EmbeddedProtocol(Tables tables, String begin) {
        this.begin = begin;
        replace = tables.sql("""
                UPDATE {p}records
                SET stamp = ?, completed = ?, deadline = coalesce({now} + ?, deadline), header = ?, payload = ?
                WHERE id = ? AND stamp = ? AND NOT completed
                """);
        remove = tables.sql("DELETE FROM {p}records WHERE id = ? AND stamp = ? AND NOT completed");
        read = tables.sql("SELECT {record} FROM {p}records r WHERE id = ?");
    }

    /** Stores the record unless an unexpired one is there, and says whether it did. */
    abstract boolean claim(Statements statements, Write write) throws SQLException;

    /** Locks the record, or answers false if it cannot do so at once. */
    abstract boolean tryLock(Statements statements, RecordId id) throws SQLException;

    @Override
    public final boolean mixesWrites() {
        return true;
    }

    @Override
    public final Batch.Result apply(Connection connection, Batch batch) throws SQLException {
        return batch.hasWrites()
                ? Sql.inTransaction(connection, begin, open -> run(open, batch))
                : run(connection, batch);
    }

    private Batch.Result run(Connection connection, Batch batch) throws SQLException {
        Batch.Result result = new Batch.Result();
        try (Statements statements = new Statements(connection)) {
            for (Write write : batch.claims()) {
                if (claim(statements, write)) {
                    result.written().add(write.id());
                }
            }
            for (Task.Replace task : batch.replacements()) {
                if (replace(statements, task.stamp, task.write)) {
                    result.written().add(task.write.id());
                }
            }
            for (Task.Remove task : batch.removals()) {
                if (tryLock(statements, task.id) && statements.changes(remove, task.id.bytes(), task.stamp)) {
                    result.written().add(task.id);
                }
            }
            read(statements, batch, result);
        }
        return result;
    }

    private boolean replace(Statements statements, long stamp, Write write) throws SQLException {
        return tryLock(statements, write.id()) && statements.changes(replace, Rows.replacement(stamp, write));
    }

    private void read(Statements statements, Batch batch, Batch.Result result) throws SQLException {
        long bytes = 0;
        for (RecordId id : batch.wanted(result.written())) {
            if (bytes >= Batch.MAX_READ_BYTES) {
                result.unread().add(id);
            } else {
                Optional<StoredRecord> record = statements.first(read, Rows::record, id);
                record.ifPresent(result::add);
                bytes += record.map(found -> found.payload().length).orElse(0);
            }
        }
    }

    /** Prepares each statement once for a whole batch. */
    static final class Statements implements AutoCloseable {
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
