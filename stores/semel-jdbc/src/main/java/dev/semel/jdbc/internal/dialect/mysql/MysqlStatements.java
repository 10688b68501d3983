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
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The SQL of {@link MysqlProtocol}. It runs at READ COMMITTED, where InnoDB locks no gaps and the subquery of a write
 * locks nothing. Each LIMIT on a derived table keeps it from being merged into the outer statement, which would not
 * skip locked rows. A lone write has a statement of its own, because a batch passes through temporary tables, which
 * MariaDB makes on disk.
 */
record MysqlStatements(Tables tables) {
    /** A statement and the values of its parameters. */
    record Bound(String sql, List<@Nullable Object> values) {
        static Bound of(String sql, @Nullable Object... values) {
            return new Bound(sql, Arrays.asList(values));
        }
    }

    /**
     * The claims of a batch, as a table. Without the casts, a statement prepared on the server would treat every value
     * as text. Without the empty first row, which sets the types, it would silently truncate a payload at 64 KiB.
     */
    private static final String NO_CLAIMS =
            "SELECT id, stamp, completed, deadline AS term, header, payload, 0 AS slot FROM {p}records WHERE FALSE";

    private static final String ANOTHER_CLAIM = """
             UNION ALL SELECT CAST(? AS BINARY), CAST(? AS SIGNED), CAST(? AS SIGNED), CAST(? AS SIGNED),
                CAST(? AS BINARY), CAST(? AS BINARY), CAST(? AS SIGNED)
            """;

    /**
     * The primary key decides the claim. The rest only stops the insert from waiting for a record that exists and may
     * be locked, or for an uncommitted one, whose writer holds its slot.
     */
    private static final String CLAIM = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT w.id, w.stamp, w.completed, {now}, {now} + w.term, w.header, w.payload
            FROM (%s) w STRAIGHT_JOIN {p}slots s ON s.slot = w.slot
            WHERE (SELECT 1 FROM {p}records r FORCE INDEX (PRIMARY) WHERE r.id = w.id) IS NULL
            FOR UPDATE SKIP LOCKED
            """;

    private static final String CLAIM_ONE = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT ?, ?, ?, {now}, {now} + CAST(? AS SIGNED), ?, ?
            FROM {p}slots WHERE slot = ? AND (SELECT 1 FROM {p}records r WHERE r.id = ?) IS NULL
            FOR UPDATE SKIP LOCKED
            """;

    /**
     * Each list in braces has a value for every write, and {@code n} is a record's position in the lists. A join with a
     * table of the writes is much slower.
     */
    private static final String REPLACE = """
            UPDATE (SELECT id, FIELD(id, {bytes}) AS n FROM {p}records FORCE INDEX (PRIMARY)
                    WHERE id IN ({ids}) AND NOT completed
                    LIMIT 1000 FOR UPDATE SKIP LOCKED) w
            STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = w.id
            SET r.stamp = CAST(ELT(w.n, {numbers}) AS SIGNED), r.completed = CAST(ELT(w.n, {numbers}) AS SIGNED),
                r.deadline = coalesce({now} + CAST(ELT(w.n, {numbers}) AS SIGNED), r.deadline),
                r.header = ELT(w.n, {bytes}), r.payload = ELT(w.n, {payloads})
            WHERE r.stamp = CAST(ELT(w.n, {numbers}) AS SIGNED)
            """;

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

    Bound claim(List<Write> claims) {
        if (claims.size() == 1) {
            Write write = claims.get(0);
            List<@Nullable Object> values = new ArrayList<>(Arrays.asList(RecordRows.insertion(write)));
            Collections.addAll(
                    values, MysqlDialect.slot(tables, write.id()), write.id().bytes());
            return new Bound(tables.sql(CLAIM_ONE), values);
        }
        List<@Nullable Object> values = new ArrayList<>();
        for (Write write : claims) {
            Collections.addAll(values, RecordRows.insertion(write));
            values.add(MysqlDialect.slot(tables, write.id()));
        }
        return new Bound(
                tables.sql(CLAIM).formatted(tables.sql(NO_CLAIMS) + ANOTHER_CLAIM.repeat(claims.size())), values);
    }

    Bound replace(StoreRequest.Replace request) {
        return Bound.of(
                tables.sql(MysqlDialect.isMariadb(tables.dialect()) ? REPLACE_ONE_MARIADB : REPLACE_ONE_MYSQL),
                RecordRows.replacement(request.stamp, request.write));
    }

    Bound replaceAll(Collection<StoreRequest.Replace> requests) {
        List<@Nullable Object> values = new ArrayList<>();
        requests.forEach(request -> values.add(request.write.id().bytes()));
        requests.forEach(request -> values.add(request.write.id().bytes()));
        requests.forEach(request -> values.add(request.write.stamp()));
        requests.forEach(request -> values.add(request.write.completed()));
        requests.forEach(request -> values.add(RecordRows.term(request.write)));
        requests.forEach(request -> values.add(request.write.header()));
        requests.stream()
                .map(request -> request.write.payload())
                .filter(Objects::nonNull)
                .forEach(values::add);
        requests.forEach(request -> values.add(request.stamp));
        String payloads = requests.stream()
                .map(request -> request.write.payload() == null ? "r.payload" : "CAST(? AS BINARY)")
                .collect(Collectors.joining(", "));
        String sql = tables.sql(REPLACE)
                .replace("{payloads}", payloads)
                .replace("{ids}", Sql.repeat("?", requests.size()))
                .replace("{bytes}", Sql.repeat("CAST(? AS BINARY)", requests.size()))
                .replace("{numbers}", Sql.repeat("CAST(? AS SIGNED)", requests.size()));
        return new Bound(sql, values);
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
