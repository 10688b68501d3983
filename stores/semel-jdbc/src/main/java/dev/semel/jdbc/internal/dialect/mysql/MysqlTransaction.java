package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.transaction.RecordFirstProtocol;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * MySQL and MariaDB. An insert cannot skip an uncommitted duplicate, and those who wait for one deadlock when it rolls
 * back. So a record is inserted only by the transaction that has locked its row of the slots table, which can be
 * skipped. No statement locks an id that may be missing: that would lock a gap, and with it other keys.
 *
 * <p>Different keys can share a slot, so a locked slot is tried for a while before it is taken for a duplicate.
 *
 * <p>Two large batches nearly always share a slot. So a batch in a transaction of Semel's own first locks its slots in
 * shared mode, which keeps out all but its like. Those meet on the primary key, and only if they have a key in common.
 * That can end in a deadlock, which a caller's transaction must be spared, but here costs only a new start.
 */
public final class MysqlTransaction extends RecordFirstProtocol {
    private static final String CLAIM_ONE = """
            INSERT IGNORE INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT ?, ?, FALSE, {now}, {now} + ?, ?, ? FROM {p}slots WHERE slot = ? FOR UPDATE SKIP LOCKED
            """;

    private static final String LOCK_SLOTS =
            "SELECT slot FROM {p}slots FORCE INDEX (PRIMARY) WHERE slot IN (%s) ORDER BY slot";

    private static final String CLAIM =
            "INSERT IGNORE INTO {p}records (id, stamp, completed, created_at, deadline, header, payload) VALUES %s";

    private static final String CLAIM_ROW = "(?, ?, FALSE, {now}, {now} + ?, ?, ?)";

    /** A locking read sees past the snapshot. The insert has just locked each of these rows, so it never waits. */
    private static final String READ_LATEST =
            "SELECT {record} FROM {p}records r FORCE INDEX (PRIMARY) WHERE id IN (%s) LOCK IN SHARE MODE";

    /** Reads nothing at the level where it would wait for the holder, or see what may yet be rolled back. */
    private static final String READ_SNAPSHOT = "SELECT {record} FROM {p}records r FORCE INDEX (PRIMARY) WHERE "
            + "@@%s NOT IN ('SERIALIZABLE', 'READ-UNCOMMITTED') AND id IN (%%s)";

    /** A statement prepared on the server needs the empty first row and the casts, or it cuts and recodes bytes. */
    private static final String COMPLETE = """
            UPDATE (SELECT id, stamp AS old_stamp, stamp, deadline AS term, header, payload FROM {p}records WHERE FALSE
                    UNION ALL %s) w
            STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = w.id
            SET r.stamp = w.stamp, r.completed = TRUE, r.deadline = {now} + w.term,
                r.header = w.header, r.payload = w.payload
            WHERE r.stamp = w.old_stamp
            """;

    private static final String COMPLETE_ROW = """
            SELECT CAST(? AS BINARY), CAST(? AS SIGNED), CAST(? AS SIGNED), CAST(? AS SIGNED),
                CAST(? AS BINARY), CAST(? AS BINARY)
            """;

    private static final String DELETE = """
            DELETE r FROM (%s) w STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = w.id
            WHERE r.stamp = w.stamp
            """;

    private static final String DELETE_ROW = "SELECT CAST(? AS BINARY) id, CAST(? AS SIGNED) stamp";

    private static final Duration PATIENCE_OF_ONE = Duration.ofMillis(200);
    private static final Duration PATIENCE_OF_BATCH = Duration.ofSeconds(1);
    private static final long LONGEST_PAUSE_MILLIS = 16;

    /** MariaDB turns a list of 1,000 values into a join, which may scan and lock a whole table. */
    private static final int ROWS_A_STATEMENT = 500;

    private static final int BYTES_A_STATEMENT = 1 << 20;
    private static final int LOCK_WAIT_TIMEOUT = 1205;
    private static final Set<Integer> LOCKED = Set.of(3572, LOCK_WAIT_TIMEOUT); // NOWAIT on MySQL, and on MariaDB

    private final AtomicReference<@Nullable MysqlLockWaits> probed;
    private boolean sharesSlots;
    private boolean stalled;

    MysqlTransaction(
            SqlTransactions store,
            Connection connection,
            boolean joined,
            AtomicReference<@Nullable MysqlLockWaits> probed) {
        super(store, connection, joined);
        this.probed = probed;
    }

    @Override
    protected void place(List<Write> claims) throws SQLException {
        begin();
        sharesSlots = !joined && claims.size() > 1;
        // The store's time-out would close the connection: too much for the caller's, or for meeting another batch.
        boolean shortensWait = (joined || sharesSlots) && server().needsSessionWait(joined);
        if (shortensWait) {
            server().shortenWait(connection);
        }
        try {
            placeAll(claims);
        } catch (SQLException e) {
            if (shortensWait) {
                Sql.quietly(() -> MysqlLockWaits.restoreWait(connection));
            }
            throw e;
        }
        if (shortensWait) {
            MysqlLockWaits.restoreWait(connection);
        }
    }

    private void placeAll(List<Write> claims) throws SQLException {
        boolean alone = claims.size() == 1;
        if (alone && placeAtOnce(claims.get(0))) {
            return;
        }
        long deadline = System.nanoTime() + (alone ? PATIENCE_OF_ONE : PATIENCE_OF_BATCH).toNanos();
        try {
            placeBySlots(claims, deadline);
        } catch (SQLException e) {
            if (!sharesSlots || !(tables.dialect().reportsRollback(e) || e.getErrorCode() == LOCK_WAIT_TIMEOUT)) {
                throw e;
            }
            connection.rollback();
            met.clear();
            placed.clear();
            sharesSlots = false;
            placeBySlots(claims, deadline);
        }
    }

    private void placeBySlots(List<Write> claims, long deadline) throws SQLException {
        boolean alone = claims.size() == 1;
        List<Write> pending = new ArrayList<>(claims);
        for (long millis = 1; !pending.isEmpty(); millis = Math.min(2 * millis, LONGEST_PAUSE_MILLIS)) {
            boolean last = deadline - System.nanoTime() <= 0;
            Set<Integer> held = lockSlots(pending, !alone && !last && server().survivesNowait());
            for (List<Write> part : parts(
                    pending.stream().filter(claim -> held.contains(slot(claim))).toList())) {
                if (!stalled) {
                    insert(part);
                }
            }
            pending.removeIf(claim -> met.containsKey(claim.id()));
            findCompleted(pending);
            pending.removeIf(claim -> met.containsKey(claim.id()));
            if (last || stalled || (!pending.isEmpty() && !pause(millis))) {
                return;
            }
        }
    }

    /** One statement for a new key, and two for most replays. */
    private boolean placeAtOnce(Write claim) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>(Arrays.asList(RecordRows.insertion(claim)));
        values.add(slot(claim));
        try {
            if (update(tables.sql(CLAIM_ONE), values.toArray()) > 0) {
                won(claim);
                return true;
            }
        } catch (SQLException e) {
            stall(e);
        }
        findCompleted(List.of(claim));
        return stalled || !met.isEmpty();
    }

    /**
     * Locks slots in ascending order, and returns those that it holds.
     *
     * @param allOrNone stops at the first that is taken, so that two batches never hold what the other waits for
     */
    private Set<Integer> lockSlots(List<Write> claims, boolean allOrNone) throws SQLException {
        List<Integer> slots =
                claims.stream().map(this::slot).distinct().sorted().toList();
        String lock = tables.sql(LOCK_SLOTS) + " "
                + (sharesSlots ? server().shareMode() : "FOR UPDATE")
                + (allOrNone ? " NOWAIT" : " SKIP LOCKED");
        try {
            return new HashSet<>(query(lock, slots, row -> row.getInt(1)));
        } catch (SQLException e) {
            if (allOrNone && LOCKED.contains(e.getErrorCode())) {
                return Set.of();
            }
            throw e;
        }
    }

    private void insert(List<Write> claims) throws SQLException {
        int inserted;
        try {
            inserted = updateRows(CLAIM, tables.sql(CLAIM_ROW), ", ", claims, RecordRows::insertion);
        } catch (SQLException e) {
            stall(e);
            return;
        }
        claims.forEach(claim -> placed.put(claim.id(), claim));
        if (inserted == claims.size()) {
            claims.forEach(this::won);
            return;
        }
        for (StoredRecord record : query(tables.sql(READ_LATEST), ids(claims), RecordRows::record)) {
            Write claim = Objects.requireNonNull(placed.get(record.id()));
            if (record.stamp() == claim.stamp()) {
                won(claim);
            } else if (!stalled || !RecordRows.expired(record)) {
                try {
                    meet(claim, record);
                } catch (SQLException e) {
                    stall(e);
                }
            }
        }
    }

    /** Another transaction has locked a gap in the records. Whatever is not yet claimed is then busy. */
    private void stall(SQLException e) throws SQLException {
        if (sharesSlots || !isOnlyAWait(e)) {
            throw e;
        }
        stalled = true;
    }

    @Override
    protected boolean isOnlyAWait(SQLException e) {
        MysqlLockWaits server = probed.get();
        return e.getErrorCode() == LOCK_WAIT_TIMEOUT && server != null && !server.rollsBackOnTimeout();
    }

    /** A completed record never changes, so even an old snapshot of it is the truth until it expires. */
    private void findCompleted(List<Write> claims) throws SQLException {
        String read = tables.sql(READ_SNAPSHOT).formatted(server().link().isolationVariable());
        for (StoredRecord record : query(read, ids(claims), RecordRows::record)) {
            if (record.completed() && !RecordRows.expired(record)) {
                found(record);
            }
        }
    }

    @Override
    protected int overwrite(List<Write> writes) throws SQLException {
        if (writes.size() == 1) {
            return super.overwrite(writes);
        }
        int overwritten = 0;
        for (List<Write> part : parts(writes)) {
            overwritten += updateRows(COMPLETE, COMPLETE_ROW, " UNION ALL ", part, write -> new @Nullable Object[] {
                write.id().bytes(),
                claimStamp(write),
                write.stamp(),
                RecordRows.term(write),
                write.header(),
                write.payload()
            });
        }
        return overwritten;
    }

    @Override
    protected void delete(List<Write> claims) throws SQLException {
        for (List<Write> part : parts(claims)) {
            updateRows(DELETE, DELETE_ROW, " UNION ALL ", part, claim ->
                    new @Nullable Object[] {claim.id().bytes(), claim.stamp()});
        }
    }

    /** InnoDB's writes see the latest row at every isolation level. */
    @Override
    protected boolean toleratesRenewals() {
        return true;
    }

    @Override
    protected int update(String sql, @Nullable Object... values) throws SQLException {
        String statement = server().prefix() + sql;
        server().link().checkFits(statement, Arrays.asList(values));
        return super.update(statement, values);
    }

    /** Runs a statement whose {@code %s} is a row for each write. */
    private int updateRows(
            String template,
            String row,
            String separator,
            List<Write> writes,
            Function<Write, @Nullable Object[]> valuesOf)
            throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        writes.forEach(write -> Collections.addAll(values, valuesOf.apply(write)));
        return update(tables.sql(template).formatted(repeat(row, writes.size(), separator)), values.toArray());
    }

    /** Splits writes into as few statements as fit. */
    private static List<List<Write>> parts(List<Write> writes) {
        List<List<Write>> parts = new ArrayList<>();
        List<Write> part = new ArrayList<>();
        long bytes = 0;
        for (Write write : writes) {
            bytes += size(write);
            if (parts.isEmpty() || part.size() == ROWS_A_STATEMENT || bytes > BYTES_A_STATEMENT) {
                part = new ArrayList<>();
                parts.add(part);
                bytes = size(write);
            }
            part.add(write);
        }
        return parts;
    }

    /** Runs a query whose {@code %s} is a list of the values. */
    private <T> List<T> query(String sql, List<?> values, Sql.Row<T> reader) throws SQLException {
        List<T> rows = new ArrayList<>();
        for (int from = 0; from < values.size(); from += ROWS_A_STATEMENT) {
            List<?> part = values.subList(from, Math.min(from + ROWS_A_STATEMENT, values.size()));
            String statement = server().prefix() + sql.formatted(repeat("?", part.size(), ", "));
            rows.addAll(Sql.query(connection, statement, reader, part.toArray()));
        }
        return rows;
    }

    private MysqlLockWaits server() throws SQLException {
        MysqlLockWaits server = probed.get();
        if (server == null) {
            server = MysqlLockWaits.probe(connection, MysqlDialect.isMariadb(tables.dialect()), store.timeout());
            probed.set(server);
        }
        return server;
    }

    private int slot(Write claim) {
        return MysqlDialect.slot(tables, claim.id());
    }

    private static long size(Write write) {
        return (long) write.header().length + write.payload().length;
    }

    private static List<byte[]> ids(List<Write> claims) {
        return claims.stream().map(claim -> claim.id().bytes()).toList();
    }

    private static String repeat(String part, int times, String separator) {
        return String.join(separator, Collections.nCopies(times, part));
    }
}
