package dev.semel.jdbc.internal.batch;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.StatementCache;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The default protocol: standard SQL, with one statement for each row and one commit for each batch.
 *
 * <p>The primary key decides a claim. The read before the insert only avoids waiting for a record that exists but is
 * locked. Standard SQL cannot skip an uncommitted insert, so a short lock timeout ends that wait.
 */
public record RowByRowProtocol(Tables tables) implements BatchProtocol {
    private static final int LOCK_MILLIS = 10;

    private static final String IS_EXPIRED = "SELECT completed AND deadline <= {now} FROM {p}records WHERE id = ?";
    private static final String LOCK = "SELECT TRUE FROM {p}records WHERE id = ? {skip locked}";
    private static final String DELETE_EXPIRED =
            "DELETE FROM {p}records WHERE id = ? AND completed AND deadline <= {now}";
    private static final String LOCK_EXPIRED = """
            SELECT id FROM {p}records WHERE completed = TRUE AND deadline <= {now}
            FETCH FIRST ? ROWS ONLY {skip locked}
            """;

    @Override
    public Sql.Action prepare(Connection connection) throws SQLException {
        int isolation = connection.getTransactionIsolation();
        connection.setTransactionIsolation(Connection.TRANSACTION_READ_COMMITTED);
        Sql.Action restoreWait = tables.dialect().limitLockWait(connection, LOCK_MILLIS);
        return () -> {
            connection.setTransactionIsolation(isolation);
            restoreWait.run();
        };
    }

    @Override
    public RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException {
        return batch.hasWrites()
                ? tables.dialect().inTransaction(connection, open -> run(open, batch))
                : run(connection, batch);
    }

    private RequestBatch.Result run(Connection connection, RequestBatch batch) throws SQLException {
        RequestBatch.Result result = new RequestBatch.Result();
        try (StatementCache statements = new StatementCache(connection)) {
            for (Write write : batch.claims()) {
                if (claim(statements, write)) {
                    result.written().add(write.id());
                }
            }
            for (StoreRequest.Replace request : batch.replacements()) {
                if (changeUnlessLocked(
                        statements,
                        request.write.id(),
                        RecordRows.REPLACE,
                        RecordRows.replacement(request.stamp, request.write))) {
                    result.written().add(request.write.id());
                }
            }
            for (StoreRequest.Remove request : batch.removals()) {
                if (changeUnlessLocked(statements, request.id, RecordRows.REMOVE, request.id.bytes(), request.stamp)) {
                    result.written().add(request.id);
                }
            }
            read(statements, batch, result);
        }
        return result;
    }

    private void read(StatementCache statements, RequestBatch batch, RequestBatch.Result result) throws SQLException {
        long bytes = 0;
        for (RecordId id : batch.wanted(result.written())) {
            if (bytes >= RequestBatch.MAX_READ_BYTES) {
                result.unread().add(id);
            } else {
                Optional<StoredRecord> record = first(statements, RecordRows.READ, RecordRows::record, id);
                record.ifPresent(result::add);
                bytes += record.map(found -> found.payload().length).orElse(0);
            }
        }
    }

    /** Stores the record unless an unexpired one exists, and returns whether it did. */
    private boolean claim(StatementCache statements, Write write) throws SQLException {
        Object id = write.id().bytes();
        Optional<Boolean> expired = first(statements, IS_EXPIRED, row -> row.getBoolean(1), write.id());
        boolean free =
                expired.isEmpty() || (expired.get() && changeUnlessLocked(statements, write.id(), DELETE_EXPIRED, id));
        return free && change(statements, RecordRows.INSERT, RecordRows.insertion(write));
    }

    private boolean changeUnlessLocked(
            StatementCache statements, RecordId id, String template, @Nullable Object... values) throws SQLException {
        return first(statements, LOCK, row -> true, id).isPresent() && change(statements, template, values);
    }

    private boolean change(StatementCache statements, String template, @Nullable Object... values) throws SQLException {
        return Sql.bind(statements.get(tables.sql(template)), values).executeUpdate() > 0;
    }

    private <T> Optional<T> first(StatementCache statements, String template, Sql.Row<T> row, RecordId id)
            throws SQLException {
        PreparedStatement statement = statements.get(tables.sql(template));
        statement.setBytes(1, id.bytes());
        return Sql.readAll(statement.executeQuery(), row).stream().findFirst();
    }

    @Override
    public <T> T inTransaction(Connection connection, Sql.Work<T> work) throws SQLException {
        return tables.dialect().inTransaction(connection, work);
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return tables.dialect().inTransaction(connection, open -> {
            int deleted = 0;
            for (Object id : Sql.query(open, tables.sql(LOCK_EXPIRED), row -> row.getBytes(1), limit)) {
                deleted += Sql.update(open, tables.sql(DELETE_EXPIRED), id);
            }
            return deleted;
        });
    }
}
