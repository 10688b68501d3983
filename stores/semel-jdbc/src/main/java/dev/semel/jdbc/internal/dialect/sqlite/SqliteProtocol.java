package dev.semel.jdbc.internal.dialect.sqlite;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.StatementCache;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.IntStream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * SQLite has one writer at a time, so everything between {@code BEGIN IMMEDIATE} and the commit is atomic.
 *
 * <p>A batch with only claims first looks for their records, without the write lock. A claim that finds one has lost, so
 * a batch of replays is one query. Finding none decides nothing: only the insert wins a claim.
 */
public final class SqliteProtocol implements BatchProtocol {
    /** Short, because the worker tries again, and SQLite polls for the lock less often the longer it has waited. */
    private static final int BUSY_MILLIS = 50;

    private static final String CLAIM = RecordRows.INSERT + """
            ON CONFLICT (id) DO UPDATE
            SET stamp = excluded.stamp, completed = excluded.completed, created_at = excluded.created_at,
                deadline = excluded.deadline, header = excluded.header, payload = excluded.payload
            WHERE completed AND deadline <= excluded.created_at
            """;

    private static final String PURGE = """
            DELETE FROM {p}records WHERE rowid IN (
                SELECT rowid FROM {p}records WHERE completed = TRUE AND deadline <= {now} LIMIT ?)
            """;

    private final Map<Connection, StatementCache> prepared = Collections.synchronizedMap(new IdentityHashMap<>());

    private final Map<Connection, SqliteCheckpointer> checkpointers =
            Collections.synchronizedMap(new IdentityHashMap<>());

    /** The query at index n reads up to 2^n records, so that a few statements serve every batch. */
    private final List<String> reads;

    private final Tables tables;
    private final @Nullable DataSource ownFile;

    SqliteProtocol(Tables tables, @Nullable DataSource ownFile) {
        this.ownFile = ownFile;
        this.tables = tables;
        reads = IntStream.rangeClosed(0, doublingsFor(RequestBatch.MAX_REQUESTS))
                .mapToObj(n -> tables.sql("""
                        SELECT {record} FROM (VALUES %s) wanted CROSS JOIN {p}records r ON r.id = wanted.column1
                        """.formatted(Sql.repeat("(?)", 1 << n))))
                .toList();
    }

    @Override
    public Sql.Action prepare(Connection connection) throws SQLException {
        Sql.Action synchronous = SqliteDurability.syncCommits(connection);
        Sql.Action restoreWait = tables.dialect().limitLockWait(connection, BUSY_MILLIS);
        StatementCache statements = new StatementCache(connection);
        Sql.Action stopCheckpoints = checkpointInBackground(connection);
        prepared.put(connection, statements);
        return () -> {
            prepared.remove(connection);
            stopCheckpoints.run();
            statements.close();
            synchronous.run();
            restoreWait.run();
        };
    }

    /** The application's own data source keeps its settings, and may have no connection to spare. */
    private Sql.Action checkpointInBackground(Connection connection) throws SQLException {
        if (ownFile == null
                || !SqliteCheckpointer.isSafeIn(connection.getMetaData().getDatabaseProductVersion())) {
            return () -> {};
        }
        SqliteCheckpointer checkpointer = new SqliteCheckpointer(
                connection, ownFile, SqliteCheckpointer.START_PAGES, SqliteCheckpointer.MAX_PAGES);
        checkpointers.put(connection, checkpointer);
        return () -> {
            checkpointers.remove(connection);
            checkpointer.close();
        };
    }

    private void beforeWrite(Connection connection) throws SQLException {
        SqliteCheckpointer checkpointer = checkpointers.get(connection);
        if (checkpointer != null) {
            checkpointer.beforeWrite();
        }
    }

    @Override
    public RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException {
        StatementCache statements = Objects.requireNonNull(prepared.get(connection), "The connection is unprepared");
        try {
            return apply(connection, statements, batch);
        } catch (SQLException | RuntimeException e) {
            // After most errors, the driver has discarded the statement that met it.
            statements.close();
            throw e;
        }
    }

    private RequestBatch.Result apply(Connection connection, StatementCache statements, RequestBatch batch)
            throws SQLException {
        RequestBatch.Result result = new RequestBatch.Result();
        List<Write> claims = new ArrayList<>(batch.claims());
        if (batch.replacements().isEmpty() && batch.removals().isEmpty()) {
            read(statements, claims.stream().map(Write::id).toList(), result);
            claims.removeIf(write -> result.found().containsKey(write.id()));
            if (claims.isEmpty()) {
                readTheRest(statements, batch, result);
                return result;
            }
        }
        beforeWrite(connection);
        statements.get("BEGIN IMMEDIATE").execute();
        try {
            write(statements, claims, batch, result.written());
            readTheRest(statements, batch, result);
            statements.get("COMMIT").execute();
            return result;
        } catch (SQLException | RuntimeException e) {
            Sql.rollBackAfter(e, connection);
            throw e;
        }
    }

    private void write(StatementCache statements, List<Write> claims, RequestBatch batch, Set<RecordId> written)
            throws SQLException {
        // Completions go first: their rows grow, which is fastest while they are still the last in the table.
        written.addAll(statements.write(
                tables.sql(RecordRows.REPLACE),
                batch.replacements(),
                request -> request.write.id(),
                request -> RecordRows.replacement(request.stamp, request.write)));
        written.addAll(
                statements.write(tables.sql(RecordRows.REMOVE), batch.removals(), request -> request.id, request ->
                        new Object[] {request.id.bytes(), request.stamp}));
        written.addAll(statements.write(tables.sql(CLAIM), claims, Write::id, RecordRows::insertion));
    }

    private void readTheRest(StatementCache statements, RequestBatch batch, RequestBatch.Result result)
            throws SQLException {
        Set<RecordId> wanted = batch.wanted(result.written());
        wanted.removeAll(result.found().keySet());
        if (!read(statements, wanted, result)) {
            wanted.removeAll(result.found().keySet());
            result.unread().addAll(wanted);
        }
    }

    /** Adds these records to the result. Returns false if the result grew too large for all of them. */
    private boolean read(StatementCache statements, Collection<RecordId> ids, RequestBatch.Result result)
            throws SQLException {
        if (ids.isEmpty()) {
            return true;
        }
        PreparedStatement query = statements.get(reads.get(doublingsFor(ids.size())));
        // The unused parameters stay null, which matches nothing.
        query.clearParameters();
        int place = 1;
        for (RecordId id : ids) {
            query.setBytes(place++, id.bytes());
        }
        long bytes = result.found().values().stream()
                .mapToLong(record -> record.payload().length)
                .sum();
        try (ResultSet rows = query.executeQuery()) {
            while (rows.next()) {
                if (bytes >= RequestBatch.MAX_READ_BYTES) {
                    return false;
                }
                StoredRecord record = RecordRows.record(rows);
                result.add(record);
                bytes += record.payload().length;
            }
            return true;
        }
    }

    /** Returns the smallest n for which 2^n is at least the count. */
    private static int doublingsFor(int count) {
        return Integer.SIZE - Integer.numberOfLeadingZeros(count - 1);
    }

    @Override
    public <T> T inTransaction(Connection connection, Sql.Work<T> work) throws SQLException {
        beforeWrite(connection);
        return Sql.inTransaction(connection, "BEGIN IMMEDIATE", work);
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return update(connection, tables.sql(PURGE), limit);
    }

    @Override
    public int update(Connection connection, String sql, Object... values) throws SQLException {
        beforeWrite(connection);
        return Sql.update(connection, sql, values);
    }
}
