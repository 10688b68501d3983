package dev.semel.jdbc;

import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL. A batch is one send: a whole transaction, with each kind of write as one statement over arrays. It sets
 * nothing on the session, so it works through PgBouncer's transaction mode.
 */
final class PostgresProtocol implements Protocol {
    /**
     * The statements below rely on a fresh snapshot each. They want the same index plan whatever the statistics say,
     * which also spares planning each batch anew. The lock time-out is a backstop.
     */
    private static final String BEGIN = """
            BEGIN ISOLATION LEVEL READ COMMITTED;
            SELECT set_config('lock_timeout', '250ms', true), set_config('plan_cache_mode', 'force_generic_plan', true),
                   set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
                   set_config('enable_sort', 'off', true), set_config('jit', 'off', true)
            """;

    /**
     * The primary key decides. The filter only keeps the insert from waiting: for a record that is there and may be
     * locked, or for an uncommitted one, whose writer holds the advisory lock.
     */
    private static final String CLAIM = """
            INSERT INTO {p}records AS r (id, stamp, completed, created_at, deadline, header, payload)
            SELECT c.id, c.stamp, FALSE, {now}, {now} + c.term, c.header, c.payload
            FROM unnest(?::bytea[], ?::bigint[], ?::bigint[], ?::bytea[], ?::bytea[], ?::bigint[])
                AS c (id, stamp, term, header, payload, lock_key)
            WHERE CASE WHEN (SELECT NOT completed OR deadline > {now} FROM {p}records WHERE id = c.id) THEN FALSE
                       ELSE pg_try_advisory_xact_lock(c.lock_key) END
            ON CONFLICT (id) DO UPDATE
            SET stamp = excluded.stamp, completed = FALSE, created_at = excluded.created_at,
                deadline = excluded.deadline, header = excluded.header, payload = excluded.payload
            WHERE r.completed AND r.deadline <= excluded.created_at
            RETURNING r.id
            """;

    /**
     * This never inserts: a row is proposed only once its record is locked and has the stamp, so it always conflicts.
     * As an UPDATE it would be a join, which the planner turns into a scan if it last saw the table nearly empty.
     * IS NOT TRUE keeps the planner off the index of unfinished records, which looks empty but is full of dead entries.
     */
    private static final String REPLACE = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT w.id, w.stamp, w.completed, r.created_at, coalesce({now} + w.term, r.deadline), w.header, w.payload
            FROM unnest(?::bytea[], ?::bigint[], ?::bigint[], ?::boolean[], ?::bigint[], ?::bytea[], ?::bytea[])
                     AS w (id, old_stamp, stamp, completed, term, header, payload),
                 LATERAL (SELECT created_at, deadline FROM {p}records
                          WHERE id = w.id AND stamp = w.old_stamp AND completed IS NOT TRUE
                          FOR UPDATE SKIP LOCKED) r
            ON CONFLICT (id) DO UPDATE
            SET stamp = excluded.stamp, completed = excluded.completed, deadline = excluded.deadline,
                header = excluded.header, payload = excluded.payload
            RETURNING id
            """;

    private static final String REMOVE = """
            DELETE FROM {p}records WHERE id = ANY (ARRAY(
                SELECT (SELECT id FROM {p}records WHERE id = w.id AND stamp = w.stamp AND completed IS NOT TRUE
                        FOR UPDATE SKIP LOCKED)
                FROM unnest(?::bytea[], ?::bigint[]) AS w (id, stamp)))
            RETURNING id
            """;

    private static final String READ = "SELECT {record, within a size} FROM {p}records r WHERE id = ANY (?::bytea[])";

    private static final String PURGE = """
            DELETE FROM {p}records WHERE id = ANY (ARRAY(
                SELECT id FROM {p}records WHERE completed AND deadline <= {now}
                ORDER BY deadline LIMIT ? FOR UPDATE SKIP LOCKED))
            RETURNING TRUE
            """;

    private final Tables tables;
    private final String claim;
    private final String replace;
    private final String remove;
    private final String read;
    private final String purge;

    PostgresProtocol(Tables tables) {
        this.tables = tables;
        claim = tables.sql(CLAIM);
        replace = tables.sql(REPLACE);
        remove = tables.sql(REMOVE);
        read = tables.sql(READ);
        purge = tables.sql(PURGE);
    }

    @Override
    public Restore prepare(Connection connection) {
        return () -> {};
    }

    @Override
    public boolean mixesWrites() {
        return true;
    }

    @Override
    public Batch.Result apply(Connection connection, Batch batch) throws SQLException {
        Batch.Result result = new Batch.Result();
        Sql.Row<?> written = row -> result.written().add(RecordId.of(row.getBytes(1)));
        Send send = new Send(connection);
        List<Write> claims = batch.claims();
        if (!claims.isEmpty()) {
            send.add(
                    claim,
                    written,
                    send.bytes(claims, write -> write.id().bytes()),
                    send.longs(claims, Write::stamp),
                    send.longs(claims, Rows::term),
                    send.bytes(claims, Write::header),
                    send.bytes(claims, Write::payload),
                    send.longs(claims, write -> tables.lockKey(write.id())));
        }
        Collection<Task.Replace> replacements = batch.replacements();
        if (!replacements.isEmpty()) {
            send.add(
                    replace,
                    written,
                    send.bytes(replacements, task -> task.write.id().bytes()),
                    send.longs(replacements, task -> task.stamp),
                    send.longs(replacements, task -> task.write.stamp()),
                    send.booleans(replacements, task -> task.write.completed()),
                    send.longs(replacements, task -> Rows.term(task.write)),
                    send.bytes(replacements, task -> task.write.header()),
                    send.bytes(replacements, task -> task.write.payload()));
        }
        Collection<Task.Remove> removals = batch.removals();
        if (!removals.isEmpty()) {
            send.add(
                    remove,
                    written,
                    send.bytes(removals, task -> task.id.bytes()),
                    send.longs(removals, task -> task.stamp));
        }
        // The read comes last, so that the server has nothing large to say while the driver is still sending.
        Set<RecordId> wanted = batch.wanted(Set.of());
        if (!wanted.isEmpty()) {
            send.add(read, result::addLimited, Batch.payloadLimit(wanted.size()), send.bytes(wanted, RecordId::bytes));
        }
        send.run();
        return result;
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return query(connection, purge, row -> true, limit).size();
    }

    @Override
    public <T> List<T> query(Connection connection, String sql, Sql.Row<T> reader, Object... values)
            throws SQLException {
        List<T> rows = new ArrayList<>();
        Send send = new Send(connection);
        send.add(sql, row -> rows.add(reader.read(row)), values);
        send.run();
        return rows;
    }

    /** Statements that travel together with their BEGIN and COMMIT. After an error the server skips the rest. */
    private static final class Send {
        private final Connection connection;
        private final StringBuilder sql = new StringBuilder(BEGIN);
        private final List<Object> values = new ArrayList<>();
        private final List<Sql.Row<?>> readers = new ArrayList<>();

        Send(Connection connection) {
            this.connection = connection;
        }

        void add(String statement, Sql.Row<?> reader, Object... parameters) {
            sql.append(";\n").append(statement);
            readers.add(reader);
            values.addAll(List.of(parameters));
        }

        /** Sends it all, and gives each statement's rows to its reader. */
        void run() throws SQLException {
            try (PreparedStatement statement = connection.prepareStatement(sql + ";\nCOMMIT")) {
                Sql.bind(statement, values.toArray());
                try {
                    statement.execute();
                } catch (SQLException e) {
                    Sql.rollBackAfter(e, connection);
                    throw e;
                }
                Fault.afterWrite(connection, same -> readResults(statement));
            }
        }

        private int readResults(PreparedStatement statement) throws SQLException {
            statement.getMoreResults(); // From the result of BEGIN to that of the settings.
            int rows = 0;
            for (Sql.Row<?> reader : readers) {
                statement.getMoreResults();
                rows += Sql.readAll(statement.getResultSet(), reader).size();
            }
            return rows;
        }

        <T> Array bytes(Collection<T> rows, Function<T, byte[]> column) throws SQLException {
            return connection.createArrayOf("bytea", rows.stream().map(column).toArray(byte[][]::new));
        }

        <T> Array longs(Collection<T> rows, Function<T, @Nullable Long> column) throws SQLException {
            return connection.createArrayOf("int8", rows.stream().map(column).toArray(Long[]::new));
        }

        <T> Array booleans(Collection<T> rows, Function<T, Boolean> column) throws SQLException {
            return connection.createArrayOf("bool", rows.stream().map(column).toArray(Boolean[]::new));
        }
    }
}
