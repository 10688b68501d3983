package dev.semel.jdbc.internal.dialect.postgresql;

import static dev.semel.jdbc.internal.dialect.postgresql.PostgresRows.booleans;
import static dev.semel.jdbc.internal.dialect.postgresql.PostgresRows.bytes;
import static dev.semel.jdbc.internal.dialect.postgresql.PostgresRows.longs;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/**
 * PostgreSQL. A batch is one round trip: a whole transaction, with one statement for each kind of write. It changes no
 * session setting, so it works through PgBouncer's transaction mode.
 */
public final class PostgresProtocol implements BatchProtocol {
    /**
     * Each statement below needs a fresh snapshot. They should use the same index plan whatever the statistics say,
     * which also avoids planning each batch again. The lock timeout is only a safety limit.
     */
    private static final String SETTINGS = """
                   set_config('lock_timeout', '250ms', true), set_config('plan_cache_mode', 'force_generic_plan', true),
                   set_config('enable_seqscan', 'off', true), set_config('enable_bitmapscan', 'off', true),
                   set_config('enable_sort', 'off', true), set_config('jit', 'off', true)
            """;

    /**
     * The primary key decides the claim. The filter only stops the insert from waiting for a record that exists and may
     * be locked, or for an uncommitted one, whose writer holds the advisory lock. It returns only the ids of the claims
     * that won and, unless all did, the records that existed before.
     */
    private static final String CLAIM = """
            WITH c (id, stamp, term, header, payload, lock_key, completed) AS NOT MATERIALIZED (%s),
            won AS (
                INSERT INTO {p}records AS r (id, stamp, completed, created_at, deadline, header, payload)
                SELECT c.id, c.stamp, c.completed, {now}, {now} + c.term, c.header, c.payload FROM c
                WHERE CASE WHEN (SELECT NOT completed OR deadline > {now} FROM {p}records WHERE id = c.id) THEN FALSE
                           ELSE pg_try_advisory_xact_lock(c.lock_key) END
                ON CONFLICT (id) DO UPDATE
                SET stamp = excluded.stamp, completed = excluded.completed, created_at = excluded.created_at,
                    deadline = excluded.deadline, header = excluded.header, payload = excluded.payload
                WHERE r.completed AND r.deadline <= excluded.created_at
                RETURNING r.id)
            SELECT id, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM won
            UNION ALL
            SELECT {record, within a size} FROM {p}records r
            WHERE (SELECT count(*) FROM won) < ? AND id = ANY (ARRAY(SELECT id FROM c))
            """;

    /**
     * It finds each locked row again by its address, since the planner would turn a join by id into a scan if it last
     * saw the table nearly empty. IS NOT TRUE keeps the planner off the index of unfinished records, which looks empty
     * but is full of dead entries.
     */
    private static final String REPLACE = """
            UPDATE {p}records r
            SET stamp = w.stamp, completed = w.completed, deadline = coalesce({now} + w.term, r.deadline),
                header = w.header, payload = CASE WHEN w.keeps_payload THEN r.payload ELSE w.payload END
            FROM (%s) AS w (id, old_stamp, stamp, completed, term, header, keeps_payload, payload),
                 LATERAL (SELECT ctid FROM {p}records WHERE id = w.id AND stamp = w.old_stamp AND completed IS NOT TRUE
                          FOR UPDATE SKIP LOCKED) locked
            WHERE r.ctid = locked.ctid AND r.stamp = w.old_stamp
            RETURNING r.id
            """;

    private static final String REMOVE = """
            DELETE FROM {p}records WHERE id = ANY (ARRAY(
                SELECT (SELECT id FROM {p}records WHERE id = w.id AND stamp = w.stamp AND completed IS NOT TRUE
                        FOR UPDATE SKIP LOCKED)
                FROM (%s) AS w (id, stamp)))
            RETURNING id
            """;

    private static final String BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED";
    private static final String READ = "SELECT {record, within a size} FROM {p}records r WHERE id = ANY (?::bytea[])";

    /**
     * Deletes by row address, which avoids a key lookup for each row. Partitions share addresses, so it checks again.
     */
    private static final String PURGE = """
            DELETE FROM {p}records WHERE completed IS NOT FALSE AND deadline <= {now} AND ctid = ANY (ARRAY(
                SELECT ctid FROM {p}records WHERE completed AND deadline <= {now}
                ORDER BY deadline LIMIT ? FOR UPDATE SKIP LOCKED))
            RETURNING TRUE
            """;

    private final PostgresDurability durability;
    private final PostgresRows<Write> claim;
    private final PostgresRows<StoreRequest.Replace> replace;
    private final PostgresRows<StoreRequest.Remove> remove;
    private final String read;
    private final String purge;

    public PostgresProtocol(Tables tables, PostgresDurability durability) {
        this.durability = durability;
        List<PostgresRows.Column<Write>> claimColumns = new ArrayList<>(PostgresRows.claimColumns(tables));
        claimColumns.add(booleans(Write::completed));
        claim = new PostgresRows<>(tables.sql(CLAIM), claimColumns);
        replace = new PostgresRows<>(
                tables.sql(REPLACE),
                List.of(
                        bytes(request -> request.write.id().bytes()),
                        longs(request -> request.stamp),
                        longs(request -> request.write.stamp()),
                        booleans(request -> request.write.completed()),
                        longs(request -> RecordRows.term(request.write)),
                        bytes(request -> request.write.header()),
                        booleans(request -> request.write.payload() == null),
                        bytes(request -> RecordRows.payloadOrNone(request.write))));
        remove = new PostgresRows<>(
                tables.sql(REMOVE), List.of(bytes(request -> request.id.bytes()), longs(request -> request.stamp)));
        read = tables.sql(READ);
        purge = tables.sql(PURGE);
    }

    @Override
    public RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException {
        RequestBatch.Result result = new RequestBatch.Result();
        Sql.Row<?> written = row -> result.written().add(RecordId.of(row.getBytes(1)));
        PostgresScript script = begin(connection);
        script.query(replace, batch.replacements(), written);
        script.query(remove, batch.removals(), written);
        // Reads come last, so that the server sends no large result while the driver is still sending.
        List<Write> claims = batch.claims();
        Set<RecordId> reads = batch.reads();
        int payloadLimit = batch.payloadLimit(batch.wanted(Set.of()).size());
        Sql.Row<?> wonOrFound = row -> row.getObject(2) == null ? written.read(row) : result.addLimited(row);
        script.query(claim, claims, wonOrFound, payloadLimit, claims.size());
        if (!reads.isEmpty()) {

            script.query(read, result::addLimited, payloadLimit, script.ids(reads.stream()));
        }
        script.runAndCommit();
        return result;
    }

    /** The server ends the transaction if this node freezes, so that its locks do not stay. */
    @Override
    public <T> T inTransaction(Connection connection, Sql.Work<T> work) throws SQLException {
        try {
            return Sql.inTransaction(connection, BEGIN, open -> {
                guarded(new PostgresScript(open))
                        .add("SET LOCAL idle_in_transaction_session_timeout = '10s'")
                        .run();
                return work.run(open);
            });
        } catch (SQLException e) {
            throw PostgresTimeline.explain(e);
        }
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return query(connection, purge, row -> true, limit).size();
    }

    @Override
    public int update(Connection connection, String sql, Object... values) throws SQLException {
        return query(connection, sql + " RETURNING TRUE", row -> true, values).size();
    }

    @Override
    public <T> List<T> query(Connection connection, String sql, Sql.Row<T> reader, Object... values)
            throws SQLException {
        List<T> rows = new ArrayList<>();
        PostgresScript script = begin(connection);
        script.query(sql, row -> rows.add(reader.read(row)), values);
        script.runAndCommit();
        return rows;
    }

    private PostgresScript begin(Connection connection) {
        return guarded(new PostgresScript(connection).add(BEGIN));
    }

    private PostgresScript guarded(PostgresScript script) {
        return script.query(durability.guard() + ",\n" + SETTINGS, durability::readGuard);
    }
}
