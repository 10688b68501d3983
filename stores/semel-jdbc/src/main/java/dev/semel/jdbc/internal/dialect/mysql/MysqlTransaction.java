package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.dialect.mysql.MysqlStatements.Bound;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.transaction.RecordFirstProtocol;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.BatchUpdateException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * MySQL and MariaDB. An insert cannot skip an uncommitted duplicate, and inserts that wait for one deadlock when it
 * rolls back. So a transaction inserts a record only after locking its row of the slots table, and that lock can be
 * skipped. No statement locks an id that may be missing, because that would lock a gap, and with it other keys.
 *
 * <p>A call that looks first does so by inserting its claim. A plain read would be cheaper, but at REPEATABLE READ it
 * would fix the work's snapshot before the work has taken its own locks.
 *
 * <p>Different keys can share a slot, so a locked slot is tried for a while before the call counts as a duplicate.
 *
 * <p>Two large batches nearly always share a slot. So a batch in a transaction of Semel's own first locks its slots in
 * shared mode, which excludes everything except other such batches. Those conflict only on the primary key, if they
 * have a key in common. That can cause a deadlock. A caller's transaction must never meet one, but Semel's own can
 * restart.
 */
final class MysqlTransaction extends RecordFirstProtocol {
    static final String CLAIM_ONE = """
            INSERT IGNORE INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT ?, ?, ?, {now}, {now} + CAST(? AS SIGNED), ?, ? FROM {p}slots WHERE slot = ? FOR UPDATE SKIP LOCKED
            """;

    private static final String LOCK_SLOTS =
            "SELECT slot, {now} FROM {p}slots FORCE INDEX (PRIMARY) WHERE slot IN (%s) ORDER BY slot";

    private static final String CLAIM =
            "INSERT IGNORE INTO {p}records (id, stamp, completed, created_at, deadline, header, payload) VALUES %s";

    /** The times are values, because the server would parse and evaluate its clock's expression for each row. */
    private static final String CLAIM_ROW = "(?, ?, ?, ?, ?, ?, ?)";

    /** A locking read sees rows newer than the snapshot. The insert has just locked these rows, so it never waits. */
    private static final String READ_LATEST =
            "SELECT {record} FROM {p}records r FORCE INDEX (PRIMARY) WHERE id IN (%s) LOCK IN SHARE MODE";

    /** Reads nothing at the isolation levels where it would wait for the holder, or see uncommitted rows. */
    private static final String READ_SNAPSHOT = "SELECT {record} FROM {p}records r FORCE INDEX (PRIMARY) WHERE "
            + "@@%s NOT IN ('SERIALIZABLE', 'READ-UNCOMMITTED') AND id IN (%%s)";

    /** Without the empty first row and the casts, a statement prepared on the server truncates and re-encodes bytes. */
    private static final String OVERWRITE = """
            UPDATE (SELECT id, stamp AS old_stamp, stamp, completed, deadline AS term, header, payload
                    FROM {p}records WHERE FALSE UNION ALL %s) w
            STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = w.id
            SET r.stamp = w.stamp, r.completed = w.completed, r.deadline = {now} + w.term,
                r.header = w.header, r.payload = w.payload
            WHERE r.stamp = w.old_stamp
            """;

    private static final String OVERWRITE_ROW = """
            SELECT CAST(? AS BINARY), CAST(? AS SIGNED), CAST(? AS SIGNED), CAST(? AS SIGNED), CAST(? AS SIGNED),
                CAST(? AS BINARY), CAST(? AS BINARY)
            """;

    private static final String DELETE = """
            DELETE r FROM (%s) w STRAIGHT_JOIN {p}records r FORCE INDEX (PRIMARY) ON r.id = w.id
            WHERE r.stamp = w.stamp
            """;

    private static final String DELETE_ROW = "SELECT CAST(? AS BINARY) id, CAST(? AS SIGNED) stamp";

    private static final Duration SINGLE_TIMEOUT = Duration.ofMillis(200);
    private static final Duration BATCH_TIMEOUT = Duration.ofSeconds(1);
    private static final long MAX_PAUSE_MILLIS = 16;

    /** MariaDB turns a list of 1,000 values into a join, which may scan and lock a whole table. */
    private static final int MAX_STATEMENT_ROWS = 500;

    private static final int MAX_STATEMENT_BYTES = 1 << 20;
    private static final int LOCK_WAIT_TIMEOUT = 1205;
    private static final int UNKNOWN_STATEMENT = 1243; // after a reset of the session
    private static final int LOCKED_NOWAIT = 3572;
    private static final Set<Integer> LOCKED = Set.of(LOCKED_NOWAIT, LOCK_WAIT_TIMEOUT); // on MySQL, and on MariaDB

    private final MysqlTransactions shared;
    private boolean sharesSlots;
    private boolean timedOut;

    /** The server's time when it last locked slots. */
    private long lockedAt;

    MysqlTransaction(SqlTransactions store, Connection connection, boolean joined, MysqlTransactions shared) {
        super(store, connection, joined);
        this.shared = shared;
    }

    @Override
    protected void insertClaims(List<Write> claims) throws SQLException {
        begin();
        sharesSlots = !joined && claims.size() > 1;
        // The store's timeout would close the connection. That is too harsh for a caller's, or for a batch conflict.
        boolean shortensWait = (joined || sharesSlots) && lockWaits().needsSessionWait(joined);
        if (shortensWait) {
            lockWaits().shortenWait(connection);
        }
        try {
            insertAll(claims);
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

    private void insertAll(List<Write> claims) throws SQLException {
        boolean alone = claims.size() == 1;
        if (alone && tryInsertAtOnce(claims.get(0))) {
            return;
        }
        long deadline = System.nanoTime() + (alone ? SINGLE_TIMEOUT : BATCH_TIMEOUT).toNanos();
        try {
            insertUnderSlotLocks(claims, deadline);
        } catch (SQLException e) {
            if (!sharesSlots || !(tables.dialect().reportsRollback(e) || e.getErrorCode() == LOCK_WAIT_TIMEOUT)) {
                throw e;
            }
            connection.rollback();
            decided.clear();
            written.clear();
            sharesSlots = false;
            insertUnderSlotLocks(claims, deadline);
        }
    }

    private void insertUnderSlotLocks(List<Write> claims, long deadline) throws SQLException {
        boolean alone = claims.size() == 1;
        List<Write> pending = new ArrayList<>(claims);
        for (long millis = 1; !pending.isEmpty(); millis = Math.min(2 * millis, MAX_PAUSE_MILLIS)) {
            boolean last = deadline - System.nanoTime() <= 0;
            Set<Integer> held =
                    lockSlots(pending, !alone && !last && lockWaits().survivesNowait());
            for (List<Write> part : parts(
                    pending.stream().filter(claim -> held.contains(slot(claim))).toList())) {
                if (!timedOut) {
                    insert(part);
                }
            }
            pending.removeIf(claim -> decided.containsKey(claim.id()));
            findCompleted(pending);
            pending.removeIf(claim -> decided.containsKey(claim.id()));
            if (last || timedOut || (!pending.isEmpty() && !pause(millis))) {
                return;
            }
        }
    }

    /** Needs one statement for a new key, and two for most replays. Returns whether the claim is decided. */
    private boolean tryInsertAtOnce(Write claim) throws SQLException {
        List<@Nullable Object> values = new ArrayList<>(Arrays.asList(RecordRows.insertion(claim)));
        values.add(slot(claim));
        try {
            if (update(tables.sql(CLAIM_ONE), values.toArray()) > 0) {
                won(claim);
                return true;
            }
        } catch (SQLException e) {
            stopOnLockTimeout(e);
        }
        findCompleted(List.of(claim));
        return timedOut || !decided.isEmpty();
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
                + (sharesSlots ? lockWaits().shareMode() : "FOR UPDATE")
                + (allOrNone ? " NOWAIT" : " SKIP LOCKED");
        try {
            return new HashSet<>(query(lock, slots, row -> {
                lockedAt = row.getLong(2);
                return row.getInt(1);
            }));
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
            inserted = updateRows(CLAIM, CLAIM_ROW, ", ", claims, claim -> new Object[] {
                claim.id().bytes(),
                claim.stamp(),
                claim.completed(),
                lockedAt,
                lockedAt + Objects.requireNonNull(RecordRows.term(claim)),
                claim.header(),
                claim.requirePayload()
            });
        } catch (SQLException e) {
            stopOnLockTimeout(e);
            return;
        }
        claims.forEach(claim -> written.put(claim.id(), claim));
        if (inserted == claims.size()) {
            claims.forEach(this::won);
            return;
        }
        for (StoredRecord record : query(tables.sql(READ_LATEST), ids(claims), RecordRows::record)) {
            Write claim = Objects.requireNonNull(written.get(record.id()));
            if (record.stamp() == claim.stamp()) {
                won(claim);
            } else if (!timedOut || !RecordRows.expired(record)) {
                try {
                    decideAgainst(claim, record);
                } catch (SQLException e) {
                    stopOnLockTimeout(e);
                }
            }
        }
    }

    /** Handles a lock timeout: another transaction has locked a gap in the records. All remaining ids count as busy. */
    private void stopOnLockTimeout(SQLException e) throws SQLException {
        if (sharesSlots || !isOnlyLockTimeout(e)) {
            throw e;
        }
        timedOut = true;
    }

    @Override
    protected boolean isOnlyLockTimeout(SQLException e) {
        return e.getErrorCode() == LOCK_WAIT_TIMEOUT && shared.survivesLockTimeout();
    }

    /**
     * Finds completed records in the transaction's snapshot. Only an edit changes such a record before it expires, and
     * replaying the record from before that edit runs nothing twice.
     */
    private void findCompleted(List<Write> claims) throws SQLException {
        String read =
                tables.sql(READ_SNAPSHOT).formatted(lockWaits().capabilities().isolationVariable());
        for (StoredRecord record : query(read, ids(claims), RecordRows::record)) {
            if (record.completed() && !RecordRows.expired(record)) {
                found(record);
            }
        }
    }

    @Override
    protected int overwrite(List<Write> writes) throws SQLException {
        if (writes.size() == 1 && unwrittenClaims == null) {
            return super.overwrite(writes);
        }
        int overwritten = 0;
        for (List<Write> part : parts(writes)) {
            overwritten += updateRows(OVERWRITE, OVERWRITE_ROW, " UNION ALL ", part, write -> new @Nullable Object[] {
                write.id().bytes(),
                claimStamp(write),
                write.stamp(),
                write.completed(),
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

    /** Only errors that are known to fail just their statement are safe. A batch reports only one of its errors. */
    @Override
    protected boolean mayHaveRolledBack(SQLException e) {
        if (e instanceof BatchUpdateException) {
            return true;
        }
        if (e.getErrorCode() <= 0) {
            // The driver's own: about a parameter or a column, or else about a lost or replaced connection.
            return SqlFailure.hasState(e, "08", "25", "40");
        }
        return SqlFailure.of(tables.dialect(), e) != SqlFailure.REFUSED
                && !tables.dialect().reportsDuplicateKey(e)
                && e.getErrorCode() != LOCKED_NOWAIT
                && !isOnlyLockTimeout(e);
    }

    /** Only on a plain connection. On one that the driver has replaced, it would succeed and commit nothing. */
    @Override
    protected boolean commitByAutoCommit() throws SQLException {
        if (kept() == null) {
            return false;
        }
        connection.setAutoCommit(true);
        return true;
    }

    /** InnoDB's writes see the latest row at every isolation level. */
    @Override
    protected boolean toleratesRenewals() {
        return true;
    }

    @Override
    protected int update(String sql, @Nullable Object... values) throws SQLException {
        String prefix = lockWaits().prefix();
        Bound write = Bound.of(prefix.isEmpty() ? sql : prefix + sql, values);
        lockWaits().capabilities().checkFits(write.sql(), write.values());
        try {
            return Objects.requireNonNullElse(kept(), ServerStatements.NONE)
                    .run(connection, write, PreparedStatement::executeUpdate);
        } catch (SQLException e) {
            if (e.getErrorCode() == UNKNOWN_STATEMENT) {
                shared.forget(connection);
            }
            throw e;
        }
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
            if (parts.isEmpty() || part.size() == MAX_STATEMENT_ROWS || bytes > MAX_STATEMENT_BYTES) {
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
        for (int from = 0; from < values.size(); from += MAX_STATEMENT_ROWS) {
            List<?> part = values.subList(from, Math.min(from + MAX_STATEMENT_ROWS, values.size()));
            String statement = lockWaits().prefix() + sql.formatted(repeat("?", part.size(), ", "));
            rows.addAll(Sql.query(connection, statement, reader, part.toArray()));
        }
        return rows;
    }

    private MysqlLockWaits lockWaits() throws SQLException {
        return shared.lockWaits(connection);
    }

    private @Nullable ServerStatements kept() throws SQLException {
        return direct ? shared.statementsOf(connection) : null;
    }

    private int slot(Write claim) {
        return MysqlDialect.slot(tables, claim.id());
    }

    private static long size(Write write) {
        return (long) write.header().length + write.payloadLength();
    }

    private static List<byte[]> ids(List<Write> claims) {
        return claims.stream().map(claim -> claim.id().bytes()).toList();
    }

    private static String repeat(String part, int times, String separator) {
        return String.join(separator, Collections.nCopies(times, part));
    }
}
