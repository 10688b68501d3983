package dev.semel.jdbc.internal.dialect.postgresql;

import static dev.semel.jdbc.internal.dialect.postgresql.PostgresRows.booleans;
import static dev.semel.jdbc.internal.dialect.postgresql.PostgresRows.bytes;
import static dev.semel.jdbc.internal.dialect.postgresql.PostgresRows.longs;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Set;

/** PostgreSQL. A batch is one round trip: a whole transaction, with one statement for each kind of write. */
public final class PostgresProtocol implements BatchProtocol {
    /**
     * The primary key decides the claim. The filter only stops the insert from waiting for a record that exists and may
     * be locked, or for an uncommitted one, whose writer holds the advisory lock. It returns only the ids of the claims
     * that won, and the records that existed before.
     */
    private static final String CLAIM = """
            WITH c (id, stamp, term, header, payload, lock_key, completed) AS NOT MATERIALIZED (%s),
            existing AS (SELECT {record, within a size} FROM {p}records r WHERE id = %s),
            won AS (
                INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
                SELECT c.id, c.stamp, c.completed, {now}, {now} + c.term, c.header, c.payload FROM c
                WHERE CASE WHEN c.id = ANY (ARRAY(SELECT id FROM existing)) THEN FALSE
                           ELSE pg_try_advisory_xact_lock(c.lock_key) END
                RETURNING id)
            SELECT id, NULL, NULL, NULL, NULL, NULL, NULL, NULL FROM won UNION ALL SELECT * FROM existing
            """;

    /**
     * A record that another node commits during a claim fails the batch, which is then sent again. ON CONFLICT avoids
     * that, but makes every insert an eighth slower. So claims have it only for this long after such a race.
     */
    private static final Duration RACE_MEMORY = Duration.ofMinutes(10);

    private static final String DELETE_EXPIRED = """
            DELETE FROM {p}records WHERE id = ANY (ARRAY(
                SELECT id FROM {p}records WHERE id = ANY (?::bytea[]) AND completed IS NOT FALSE AND deadline <= {now}
                FOR UPDATE SKIP LOCKED))
            """;

    /**
     * The stamp decides the write. The last condition only skips a locked row, and nobody has ever locked one whose xmax
     * is 0. The ids come twice, since the planner would turn the join into a scan if it last saw the table nearly empty.
     * IS NOT TRUE keeps it off the index of unfinished records, which looks empty but is full of dead entries.
     */
    private static final String REPLACE = """
            UPDATE {p}records r
            SET stamp = w.stamp, completed = w.completed, deadline = coalesce({now} + w.term, r.deadline),
                header = w.header, payload = CASE WHEN w.keeps_payload THEN r.payload ELSE w.payload END
            FROM (%s) AS w (id, old_stamp, stamp, completed, term, header, keeps_payload, payload)
            WHERE r.id = %s AND r.id = w.id AND r.stamp = w.old_stamp AND r.completed IS NOT TRUE
              AND (r.xmax = 0 OR EXISTS (SELECT FROM {p}records WHERE id = w.id FOR UPDATE SKIP LOCKED))
            RETURNING r.id
            """;

    private static final String REMOVE = """
            DELETE FROM {p}records WHERE id = ANY (ARRAY(
                SELECT (SELECT id FROM {p}records WHERE id = w.id AND stamp = w.stamp AND completed IS NOT TRUE
                        FOR UPDATE SKIP LOCKED)
                FROM (%s) AS w (id, stamp)))
            RETURNING id
            """;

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

    private final PostgresSessions sessions;
    private final PostgresLoneWrites loneWrites;
    private final PostgresRows<Write> claim;
    private final PostgresRows<Write> claimAmidRaces;
    private final PostgresRows<StoreRequest.Replace> replace;
    private final PostgresRows<StoreRequest.Remove> remove;
    private final String read;
    private final String deleteExpired;
    private final String purge;
    private final RecentDuplicates races = new RecentDuplicates(RACE_MEMORY);
    private volatile boolean lastClaimsWon;

    public PostgresProtocol(Tables tables, PostgresDurability durability) {
        sessions = new PostgresSessions(durability);
        loneWrites = new PostgresLoneWrites(tables);
        List<PostgresRows.Column<Write>> claimColumns = new ArrayList<>(PostgresRows.claimColumns(tables));
        claimColumns.add(booleans(Write::completed));
        claim = new PostgresRows<>(tables.sql(CLAIM), claimColumns);
        claimAmidRaces = new PostgresRows<>(
                tables.sql(CLAIM).replace("RETURNING", "ON CONFLICT (id) DO NOTHING RETURNING"), claimColumns);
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
        deleteExpired = tables.sql(DELETE_EXPIRED);
        purge = tables.sql(PURGE);
    }

    @Override
    public Sql.Action prepare(Connection connection) throws SQLException {
        return sessions.prepare(connection);
    }

    @Override
    public boolean suitsAnyThread(Connection connection) {
        return PostgresSessions.driverConnection(connection) != null;
    }

    @Override
    public RequestBatch.Result apply(Connection connection, RequestBatch batch) throws SQLException {
        RequestBatch.Result result = new RequestBatch.Result();
        boolean amidRaces = races.any();
        try {
            RecordId written = sessions.isPrepared(connection)
                    ? loneWrites.tryWrite(connection, batch, lastClaimsWon && !amidRaces)
                    : null;
            if (written == null) {
                send(connection, batch, amidRaces ? claimAmidRaces : claim, result);
            } else {
                result.written().add(written);
            }
        } catch (SQLException e) {
            if (SqlFailure.hasState(e, "23505")) { // duplicate key
                races.note();
            }
            throw e;
        }
        return result;
    }

    private void send(Connection connection, RequestBatch batch, PostgresRows<Write> claim, RequestBatch.Result result)
            throws SQLException {
        Sql.Row<?> written = row -> result.written().add(RecordId.of(row.getBytes(1)));
        Collection<StoreRequest.Replace> replacements = batch.replacements();
        List<RecordId> expired = batch.expiredClaims();
        List<Write> claims = batch.claims();
        Set<RecordId> reads = batch.reads();
        PostgresScript script =
                sessions.begin(connection, countNonEmpty(replacements, batch.removals(), expired, claims, reads));
        if (!replacements.isEmpty()) {
            Object ids = PostgresRows.ids(connection, replacements, request -> request.write.id());
            script.query(replace, replacements, written, ids);
        }
        script.query(remove, batch.removals(), written);
        if (!expired.isEmpty()) {
            script.add(deleteExpired, script.ids(expired.stream()));
        }
        // Reads come last, so that the server sends no large result while the driver is still sending.
        int payloadLimit = batch.payloadLimit(claims.size() + reads.size());
        if (!claims.isEmpty()) {
            script.query(
                    claim,
                    claims,
                    row -> row.getObject(2) == null ? written.read(row) : result.addLimited(row),
                    payloadLimit,
                    PostgresRows.ids(connection, claims, Write::id));
        }
        if (!reads.isEmpty()) {
            script.query(read, result::addLimited, payloadLimit, script.ids(reads.stream()));
        }
        script.runAndCommit();
        if (!claims.isEmpty()) {
            lastClaimsWon = claims.stream().allMatch(write -> result.written().contains(write.id()));
        }
    }

    private static int countNonEmpty(Collection<?>... groups) {
        int count = 0;
        for (Collection<?> group : groups) {
            count += group.isEmpty() ? 0 : 1;
        }
        return count;
    }

    /** The server ends the transaction if this node freezes, so that its locks do not stay. */
    @Override
    public <T> T inTransaction(Connection connection, Sql.Work<T> work) throws SQLException {
        try {
            return Sql.inTransaction(connection, PostgresSessions.BEGIN, open -> {
                sessions.guarded(new PostgresScript(open))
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
    public <T> List<T> updateAndQuery(
            Connection connection,
            String update,
            Object[] updateValues,
            String query,
            Sql.Row<T> reader,
            Object... values)
            throws SQLException {
        List<T> rows = new ArrayList<>();
        sessions.begin(connection, 2)
                .add(update, updateValues)
                .query(query, row -> rows.add(reader.read(row)), values)
                .runAndCommit();
        return rows;
    }

    @Override
    public <T> List<T> query(Connection connection, String sql, Sql.Row<T> reader, Object... values)
            throws SQLException {
        List<T> rows = new ArrayList<>();
        PostgresScript script = sessions.begin(connection, 1);
        script.query(sql, row -> rows.add(reader.read(row)), values);
        script.runAndCommit();
        return rows;
    }
}
