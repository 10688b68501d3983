package dev.semel.jdbc;

import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * MySQL and MariaDB. A batch is one statement that commits by itself, so it holds one kind of write. Neither server
 * says which rows a statement changed: if the count is not all or none, the stamps are read back.
 *
 * <p>The session runs at READ COMMITTED, where InnoDB locks no gaps and the subquery of a write locks nothing. Each
 * LIMIT on a derived table keeps it from being merged into the outer statement, which would not skip locked rows.
 */
final class MysqlProtocol implements Protocol {
    /**
     * The primary key decides. The rest only keeps the insert from waiting: for a record that is there and may be
     * locked, or for an uncommitted one, whose writer holds its slot.
     */
    private static final String CLAIM = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT c.id, c.stamp, FALSE, {now}, {now} + c.term, c.header, c.payload
            FROM (%s) c STRAIGHT_JOIN {p}slots s ON s.slot = c.slot
            WHERE (SELECT 1 FROM {p}records r FORCE INDEX (PRIMARY) WHERE r.id = c.id) IS NULL
            FOR UPDATE SKIP LOCKED
            """;

    private static final String REPLACE = """
            UPDATE (SELECT w.* FROM (%s) w
                    STRAIGHT_JOIN {p}records l FORCE INDEX (PRIMARY) ON l.id = w.id
                    WHERE l.stamp = w.old_stamp AND NOT l.completed
                    LIMIT 1000 FOR UPDATE SKIP LOCKED) w
            STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = w.id
            SET r.stamp = w.stamp, r.completed = w.completed, r.deadline = coalesce({now} + w.term, r.deadline),
                r.header = w.header, r.payload = w.payload
            """;

    /**
     * The writes of a batch, as a table. A statement prepared on the server would take every value for text without
     * the casts, and would silently cut a payload at 64 KiB without the typed and empty first row.
     */
    private static final String WRITES = """
            SELECT id, stamp AS old_stamp, stamp, completed, deadline AS term, header, payload, 0 AS slot
            FROM {p}records WHERE FALSE
            """;

    private static final String WRITE = """
             UNION ALL SELECT CAST(? AS BINARY), CAST(? AS SIGNED), CAST(? AS SIGNED), CAST(? AS SIGNED),
                CAST(? AS SIGNED), CAST(? AS BINARY), CAST(? AS BINARY), CAST(? AS SIGNED)
            """;

    private static final String DELETE = """
            DELETE r FROM (SELECT id FROM {p}records %s LIMIT ? FOR UPDATE SKIP LOCKED) doomed
            STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = doomed.id
            """;

    private static final String READ =
            "SELECT {record, within a size} FROM {p}records r FORCE INDEX (PRIMARY) WHERE id IN (%s)";

    private static final String STAMPS = "SELECT id, stamp FROM {p}records FORCE INDEX (PRIMARY) WHERE id IN (%s)";

    private final Tables tables;
    private final MysqlLink link;
    private final String writes;
    private final String claim;
    private final String replace;
    private final String remove;
    private final String deleteExpired;
    private final String purge;
    private final String read;
    private final String stamps;

    MysqlProtocol(Tables tables, MysqlLink link) {
        this.tables = tables;
        this.link = link;
        writes = tables.sql(WRITES);
        claim = tables.sql(CLAIM);
        replace = tables.sql(REPLACE);
        remove = tables.sql(DELETE.formatted("WHERE id = ? AND stamp = ? AND NOT completed"));
        deleteExpired = tables.sql(
                DELETE.formatted("FORCE INDEX (PRIMARY) WHERE id IN (%s) AND completed AND deadline <= {now}"));
        purge = tables.sql(DELETE.formatted("FORCE INDEX (by_deadline) WHERE completed = TRUE AND deadline <= {now}"));
        read = tables.sql(READ);
        stamps = tables.sql(STAMPS);
    }

    /** The old settings wait in user variables, which saves the round trip that would read them. */
    @Override
    public Restore prepare(Connection connection) throws SQLException {
        Sql.execute(connection, """
                SET @semel_isolation = @@session.{isolation}, @semel_wait = @@session.innodb_lock_wait_timeout,
                    SESSION {isolation} = 'READ-COMMITTED', SESSION innodb_lock_wait_timeout = 1
                """.replace("{isolation}", link.isolationVariable()));
        return () -> Sql.execute(connection, """
                SET SESSION {isolation} = @semel_isolation, SESSION innodb_lock_wait_timeout = @semel_wait,
                    @semel_isolation = NULL, @semel_wait = NULL
                """.replace("{isolation}", link.isolationVariable()));
    }

    @Override
    public boolean mixesWrites() {
        return false;
    }

    @Override
    public Batch.Result apply(Connection connection, Batch batch) throws SQLException {
        Batch.Result result = new Batch.Result();
        if (!batch.claims().isEmpty()) {
            claim(connection, batch, result);
        } else if (!batch.replacements().isEmpty()) {
            replace(connection, batch.replacements(), result);
            Fault.afterWrite(connection, same -> read(same, batch.wanted(Set.of()), result));
        } else {
            for (Task.Remove task : batch.removals()) {
                if (Sql.update(connection, remove, task.id.bytes(), task.stamp, 1) > 0) {
                    result.written().add(task.id);
                }
            }
            read(connection, batch.wanted(Set.of()), result);
        }
        return result;
    }

    private void claim(Connection connection, Batch batch, Batch.Result result) throws SQLException {
        List<Write> claims = batch.claims();
        List<@Nullable Object> values = new ArrayList<>();
        claims.forEach(write -> addRow(values, write, 0, tables.slot(write.id())));
        String insert = claim.formatted(writes + WRITE.repeat(claims.size()));
        Set<RecordId> wanted = batch.wanted(Set.of());
        String joined = link.join(insert, "SELECT ROW_COUNT()", read.formatted(marks(wanted)));
        List<StoredRecord> seen = new ArrayList<>();
        int inserted;
        if (joined != null) {
            values.addAll(readValues(wanted));
            inserted = insertAndRead(connection, joined, values, row -> seen.add(result.addLimited(row)));
        } else {
            inserted = update(connection, insert, values);
        }
        if (inserted == claims.size()) {
            claims.forEach(write -> result.written().add(write.id()));
        }
        if (joined == null) {
            seen.addAll(Fault.afterWrite(connection, same -> read(same, batch.wanted(result.written()), result)));
        }
        List<RecordId> expired = new ArrayList<>();
        for (StoredRecord record : seen) {
            if (inserted > 0 && claims.stream().anyMatch(write -> made(write, record.id(), record.stamp()))) {
                result.written().add(record.id());
            } else if (Rows.expired(record)) {
                expired.add(record.id());
            }
        }
        // An expired record already counts as absent, so deleting it changes nothing. Its claim goes round again.
        if (!expired.isEmpty()) {
            List<@Nullable Object> doomed = ids(expired);
            doomed.add(expired.size());
            Fault.afterWrite(connection, same -> update(same, deleteExpired.formatted(marks(expired)), doomed));
        }
    }

    private int insertAndRead(Connection connection, String sql, List<@Nullable Object> values, Sql.Row<?> reader)
            throws SQLException {
        link.checkFits(sql, values);
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            Sql.bind(statement, values.toArray());
            boolean compound = link.dialect() == Dialect.MARIADB;
            if (compound) {
                statement.execute();
            } else {
                // For execute(), MySQL's driver would spend a round trip on asking whether the session is read-only.
                statement.executeUpdate();
            }
            return Fault.afterWrite(connection, same -> {
                if (!compound) {
                    statement.getMoreResults();
                }
                int inserted = Sql.readAll(statement.getResultSet(), row -> row.getInt(1))
                        .get(0);
                statement.getMoreResults();
                Sql.readAll(statement.getResultSet(), reader);
                return inserted;
            });
        }
    }

    private void replace(Connection connection, Collection<Task.Replace> tasks, Batch.Result result)
            throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        tasks.forEach(task -> addRow(values, task.write, task.stamp, 0));
        int replaced = update(connection, replace.formatted(writes + WRITE.repeat(tasks.size())), values);
        List<RecordId> ids = tasks.stream().map(task -> task.write.id()).toList();
        if (replaced == tasks.size()) {
            result.written().addAll(ids);
        } else if (replaced > 0) {
            Sql.Row<Map.Entry<RecordId, Long>> stamp = row -> Map.entry(RecordId.of(row.getBytes(1)), row.getLong(2));
            Set<Map.Entry<RecordId, Long>> now = Set.copyOf(Fault.afterWrite(
                    connection, same -> Sql.query(same, stamps.formatted(marks(ids)), stamp, ids(ids).toArray())));
            for (Task.Replace task : tasks) {
                // A write that keeps the stamp leaves no proof, and false is the answer that is always safe.
                if (task.write.stamp() != task.stamp && now.contains(Map.entry(task.write.id(), task.write.stamp()))) {
                    result.written().add(task.write.id());
                }
            }
        }
    }

    private List<StoredRecord> read(Connection connection, Set<RecordId> ids, Batch.Result result) throws SQLException {
        return ids.isEmpty()
                ? List.of()
                : Sql.query(
                        connection,
                        read.formatted(marks(ids)),
                        result::addLimited,
                        readValues(ids).toArray());
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return Sql.update(connection, purge, limit);
    }

    private int update(Connection connection, String sql, List<@Nullable Object> values) throws SQLException {
        link.checkFits(sql, values);
        return Sql.update(connection, sql, values.toArray());
    }

    private static void addRow(List<@Nullable Object> values, Write write, long oldStamp, int slot) {
        Collections.addAll(values, write.id().bytes(), oldStamp, write.stamp(), write.completed());
        Collections.addAll(values, Rows.term(write), write.header(), write.payload(), slot);
    }

    private static boolean made(Write write, RecordId id, long stamp) {
        return write.stamp() == stamp && write.id().equals(id);
    }

    private static List<@Nullable Object> readValues(Set<RecordId> ids) {
        List<@Nullable Object> values = ids(ids);
        values.add(0, Batch.payloadLimit(ids.size()));
        return values;
    }

    private static List<@Nullable Object> ids(Collection<RecordId> ids) {
        List<@Nullable Object> values = new ArrayList<>();
        ids.forEach(id -> values.add(id.bytes()));
        return values;
    }

    private static String marks(Collection<RecordId> ids) {
        return String.join(", ", Collections.nCopies(ids.size(), "?"));
    }
}
