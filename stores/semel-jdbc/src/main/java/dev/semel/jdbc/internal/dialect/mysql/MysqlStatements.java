package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of {@link MysqlProtocol}. It runs at READ COMMITTED, where InnoDB locks no gaps and the subquery of a write
 * locks nothing. Each LIMIT on a derived table keeps it from being merged into the outer statement, which would not
 * skip locked rows. A lone write has a statement of its own, because a batch passes through temporary tables.
 */
record MysqlStatements(Tables tables) {
    /** A statement and the values of its parameters. */
    record Bound(String sql, List<@Nullable Object> values) {
        static Bound of(String sql, @Nullable Object... values) {
            return new Bound(sql, Arrays.asList(values));
        }
    }

    /**
     * The primary key decides the claim. The rest only stops the insert from waiting for a record that exists and may
     * be locked, or for an uncommitted one, whose writer holds its slot. The empty subquery sets the payload's type:
     * without it, a statement prepared on the server would silently truncate a payload at 64 KiB.
     */
    private static final String CLAIM = packed("""
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT {id}, w.stamp, w.completed, {now}, {now} + w.term, {header},
                   coalesce({payload}, (SELECT payload FROM {p}records typed WHERE FALSE))
            FROM {writes} w STRAIGHT_JOIN {p}slots s ON s.slot = w.extra
            WHERE (SELECT 1 FROM {p}records r FORCE INDEX (PRIMARY) WHERE r.id = {id}) IS NULL
            FOR UPDATE SKIP LOCKED
            """);

    private static final String CLAIM_ONE = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT ?, ?, ?, {now}, {now} + CAST(? AS SIGNED), ?, ?
            FROM {p}slots WHERE slot = ? AND (SELECT 1 FROM {p}records r WHERE r.id = ?) IS NULL
            FOR UPDATE SKIP LOCKED
            """;

    private static final String REPLACE = packed("""
            UPDATE (SELECT locked.id, w.* FROM {writes} w
                    STRAIGHT_JOIN {p}records locked FORCE INDEX (PRIMARY) ON locked.id = {id}
                    WHERE locked.stamp = w.extra AND NOT locked.completed
                    LIMIT 1000 FOR UPDATE SKIP LOCKED) w
            STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = w.id
            SET r.stamp = w.stamp, r.completed = w.completed, r.deadline = IF(w.has_term, {now} + w.term, r.deadline),
                r.header = {header}, r.payload = IF(w.payload_length < 0, r.payload, {payload})
            WHERE r.stamp = w.extra
            """);

    private static final String REPLACE_ONE_MYSQL = """
            UPDATE {p}records
            SET stamp = ?, completed = ?, deadline = coalesce({now} + CAST(? AS SIGNED), deadline),
                header = ?, payload = CASE WHEN ? THEN payload ELSE ? END
            WHERE id = (SELECT id FROM (SELECT id FROM {p}records WHERE id = ? AND stamp = ? AND NOT completed
                                        LIMIT 1 FOR UPDATE SKIP LOCKED) locked)
            """;

    /** MariaDB would scan the table for MySQL's form. This one fails at once on a locked row. */
    private static final String REPLACE_ONE_MARIADB = """
            SET STATEMENT innodb_lock_wait_timeout = 0 FOR UPDATE {p}records
            SET stamp = ?, completed = ?, deadline = coalesce({now} + CAST(? AS SIGNED), deadline),
                header = ?, payload = CASE WHEN ? THEN payload ELSE ? END
            WHERE id = ? AND stamp = ? AND NOT completed
            """;

    private static final String DELETE = """
            DELETE r FROM (SELECT id FROM {p}records %s LIMIT ? FOR UPDATE SKIP LOCKED) doomed
            STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = doomed.id
            """;

    private static final String READ =
            "SELECT {record, within a size} FROM {p}records r FORCE INDEX (PRIMARY) WHERE id IN (%s)";

    private static final String STAMPS = "SELECT id, stamp FROM {p}records FORCE INDEX (PRIMARY) WHERE id IN (%s)";

    private static String packed(String statement) {
        return statement
                .replace("{writes}", PackedWrites.TABLE)
                .replace("{id}", PackedWrites.bytesOf("id"))
                .replace("{header}", PackedWrites.bytesOf("header"))
                .replace("{payload}", PackedWrites.bytesOf("payload"));
    }

    /** Returns the statements of nearly every call on MySQL, as the other methods give them. */
    List<String> frequent() {
        return List.of(
                tables.sql(CLAIM_ONE),
                tables.sql(CLAIM),
                tables.sql(REPLACE_ONE_MYSQL),
                tables.sql(REPLACE),
                tables.sql(READ).formatted("?"));
    }

    Bound claim(List<Write> claims) {
        if (claims.size() == 1) {
            Write write = claims.get(0);
            List<@Nullable Object> values = new ArrayList<>(Arrays.asList(RecordRows.insertion(write)));
            Collections.addAll(
                    values, MysqlDialect.slot(tables, write.id()), write.id().bytes());
            return new Bound(tables.sql(CLAIM_ONE), values);
        }
        PackedWrites writes = new PackedWrites();
        claims.forEach(write -> writes.add(write, MysqlDialect.slot(tables, write.id())));
        byte[] ids = writes.ids();
        return Bound.of(tables.sql(CLAIM), ids, writes.headers(), writes.payloads(), writes.numbers(), ids);
    }

    Bound replace(StoreRequest.Replace request) {
        return Bound.of(
                tables.sql(MysqlDialect.isMariadb(tables.dialect()) ? REPLACE_ONE_MARIADB : REPLACE_ONE_MYSQL),
                RecordRows.replacement(request.stamp, request.write));
    }

    Bound replaceAll(Collection<StoreRequest.Replace> requests) {
        PackedWrites writes = new PackedWrites();
        requests.forEach(request -> writes.add(request.write, request.stamp));
        return Bound.of(tables.sql(REPLACE), writes.numbers(), writes.ids(), writes.headers(), writes.payloads());
    }

    Bound remove(StoreRequest.Remove request) {
        String sql = DELETE.formatted("WHERE id = ? AND stamp = ? AND NOT completed");
        return Bound.of(tables.sql(sql), request.id.bytes(), request.stamp, 1);
    }

    Bound deleteExpired(Collection<RecordId> ids) {
        Bound delete = withIds(
                DELETE.formatted("FORCE INDEX (PRIMARY) WHERE id IN (%s) AND completed AND deadline <= {now}"), ids);
        delete.values().add(ids.size());
        return delete;
    }

    Bound purge(int limit) {
        String sql = DELETE.formatted("FORCE INDEX (by_deadline) WHERE completed = TRUE AND deadline <= {now}");
        return Bound.of(tables.sql(sql), limit);
    }

    Bound read(Collection<RecordId> ids, RequestBatch batch) {
        Bound read = withIds(READ, ids);
        read.values().add(0, batch.payloadLimit(ids.size()));
        return read;
    }

    Bound stamps(Collection<RecordId> ids) {
        return withIds(STAMPS, ids);
    }

    private Bound withIds(String template, Collection<RecordId> ids) {
        List<@Nullable Object> values = new ArrayList<>();
        ids.forEach(id -> values.add(id.bytes()));
        return new Bound(tables.sql(template).formatted(Sql.repeat("?", ids.size())), values);
    }
}
