package dev.semel.jdbc.internal.transaction;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Transaction.Claim;
import dev.semel.store.Transaction.Found;
import dev.semel.store.Transaction.Won;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Claims by inserting an unfinished record, and completes by overwriting it if it still has its stamp. If the database
 * rolled the transaction back in between, the record is gone, so the overwrite finds nothing and the call fails.
 *
 * <p>Monitored work without results claims with its completed records, and only checks that they are still there. Before
 * anything that could commit them, they are overwritten with unfinished ones.
 *
 * <p>The savepoint comes after the claim, and a claim is undone by deleting it. In some databases, rolling an insert
 * back to a savepoint keeps a gap lock, so other keys would wait until the caller's transaction ends.
 */
public abstract class RecordFirstProtocol extends TransactionProtocol {

    private static final String READ_STAMP = "SELECT stamp FROM {p}records WHERE id = ?";

    private static final String TAKE_EXPIRED = """
            UPDATE {p}records
            SET stamp = ?, completed = ?, created_at = {now}, deadline = {now} + ?, header = ?, payload = ?
            WHERE id = ? AND stamp = ? AND completed
            """;

    /**
     * Makes savepoint names unique. In some databases, a nested call's savepoint would replace one of the same name.
     */
    private static final AtomicLong SAVEPOINTS = new AtomicLong();

    protected final Map<RecordId, Claim> decided = new HashMap<>();

    /** The claims that are in the table, or may be. */
    protected final Map<RecordId, Write> written = new LinkedHashMap<>();

    private @Nullable String savepoint;
    private boolean mayBeLost;

    protected RecordFirstProtocol(SqlTransactions store, Connection connection, boolean joined) {
        super(store, connection, joined);
    }

    /** Begins the transaction if needed, and records each id as {@linkplain #won won} or {@linkplain #found found}. */
    protected abstract void insertClaims(List<Write> claims) throws SQLException;

    @Override
    protected final Map<RecordId, Claim> claim(List<Write> claims, boolean undoable) throws SQLException {
        try {
            insertClaims(claims);
            if (!written.isEmpty() && (joined || undoable)) {
                String name = "semel_" + SAVEPOINTS.incrementAndGet();
                Sql.execute(connection, "SAVEPOINT " + name);
                savepoint = name;
            }
            return decided;
        } catch (SQLException e) {
            // Some drivers reconnect by themselves, so an open connection does not prove that the transaction lasted.
            mayBeLost = SqlFailure.of(tables.dialect(), e) == SqlFailure.UNKNOWN || hasRolledBack(e);
            throw e;
        }
    }

    @Override
    protected final boolean hasRolledBack(SQLException e) {
        return tables.dialect().reportsRollback(e) && !isOnlyLockTimeout(e);
    }

    /** Returns whether the error is only a lock timeout, after which the transaction continues. */
    protected boolean isOnlyLockTimeout(SQLException e) {
        return false;
    }

    protected final void won(Write claim) {
        written.put(claim.id(), claim);
        decided.put(claim.id(), new Won());
    }

    protected final void found(StoredRecord record) {
        written.remove(record.id());
        decided.put(record.id(), new Found(record));
    }

    protected final Optional<StoredRecord> read(RecordId id) throws SQLException {
        return Sql.first(connection, tables.sql(RecordRows.READ), RecordRows::record, (Object) id.bytes());
    }

    /** Decides a claim whose insert found this record. */
    protected final void decideAgainst(Write claim, StoredRecord record) throws SQLException {
        if (!RecordRows.expired(record)) {
            found(record);
        } else if (takeExpired(claim, record)) {
            won(claim);
        }
    }

    private boolean takeExpired(Write claim, StoredRecord expired) throws SQLException {
        @Nullable
        Object[] values = {
            claim.stamp(),
            claim.completed(),
            RecordRows.term(claim),
            claim.header(),
            claim.payload(),
            claim.id().bytes(),
            expired.stamp()
        };
        return update(tables.sql(TAKE_EXPIRED), values) > 0;
    }

    @Override
    protected final void undoWork() throws SQLException {
        Sql.execute(connection, "ROLLBACK TO SAVEPOINT " + savepoint);
    }

    @Override
    protected final void record(List<Write> writes) throws SQLException {
        if (postponed != null) {
            insertLate(writes.get(0));
        } else if (unwrittenClaims == null) {
            overwriteAll(writes);
        } else if (!isStillClaimed(writes.get(0))) {
            throw continuedAfterFailure();
        }
    }

    /** A rollback takes every record away, so one of them tells. */
    private boolean isStillClaimed(Write write) throws SQLException {
        return Sql.first(connection, tables.sql(READ_STAMP), row -> row.getLong(1), (Object)
                        write.id().bytes())
                .equals(Optional.of(claimStamp(write)));
    }

    @Override
    protected final void replaceRecords(Function<RecordId, Write> claimOf) throws SQLException {
        List<Write> claims = written.keySet().stream()
                .filter(id -> decided.get(id) instanceof Won)
                .map(claimOf)
                .toList();
        overwriteAll(claims);
        claims.forEach(this::won);
    }

    private void overwriteAll(List<Write> writes) throws SQLException {
        if (overwrite(writes) != writes.size()) {
            throw continuedAfterFailure();
        }
    }

    @Override
    protected final void insertLate(Write write) throws SQLException {
        decided.clear();
        insertClaims(List.of(write));
        if (!(decided.get(write.id()) instanceof Won)) {
            throw keyIsTaken();
        }
    }

    /** Overwrites what the claim wrote, and returns how many were still there. */
    protected int overwrite(List<Write> writes) throws SQLException {
        int overwritten = 0;
        for (Write write : writes) {
            overwritten += replace(claimStamp(write), write) ? 1 : 0;
        }
        return overwritten;
    }

    protected final long claimStamp(Write write) {
        return Objects.requireNonNull(written.get(write.id())).stamp();
    }

    @Override
    protected final void release() throws SQLException {
        try {
            Sql.execute(connection, "RELEASE SAVEPOINT " + savepoint);
        } catch (SQLException e) {
            // The claim exists but the savepoint does not, so the work has committed.
            if (SqlFailure.of(tables.dialect(), e) == SqlFailure.REFUSED) {
                throw endedByWork(e);
            }
            throw e;
        }
    }

    @Override
    protected final void undo() throws SQLException {
        if (mayBeLost) {
            throw new SQLException("the whole transaction may have been lost during the claim");
        }
        if (savepoint != null) {
            undoWork();
            Sql.execute(connection, "RELEASE SAVEPOINT " + savepoint);
        }
        delete(List.copyOf(written.values()));
    }

    protected void delete(List<Write> claims) throws SQLException {
        for (Write claim : claims) {
            update(tables.sql(RecordRows.REMOVE), claim.id().bytes(), claim.stamp());
        }
    }
}
