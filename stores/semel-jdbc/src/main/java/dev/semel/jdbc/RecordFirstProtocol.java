package dev.semel.jdbc;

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
import org.jspecify.annotations.Nullable;

/**
 * Claims by inserting an unfinished record, and completes by overwriting it under its stamp. If the database rolled
 * the transaction back in between, the record went too, so the overwrite finds nothing and the call fails.
 *
 * <p>The savepoint comes after the claim, and a claim is undone by deleting it. Rolling an insert back to a savepoint
 * would leave InnoDB holding a gap lock, and other keys waiting, until the caller's transaction ends.
 */
abstract class RecordFirstProtocol extends TransactionProtocol {
    static final String INSERT = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            VALUES (?, ?, FALSE, {now}, {now} + ?, ?, ?)
            """;

    private static final String TAKE_EXPIRED = """
            UPDATE {p}records
            SET stamp = ?, completed = FALSE, created_at = {now}, deadline = {now} + ?, header = ?, payload = ?
            WHERE id = ? AND stamp = ? AND completed
            """;

    private static final String READ = "SELECT {record} FROM {p}records r WHERE id = ?";
    private static final String DELETE = "DELETE FROM {p}records WHERE id = ? AND stamp = ? AND NOT completed";

    /** Names savepoints. In MySQL and H2, a nested call's would replace an enclosing one of the same name. */
    private static final AtomicLong SAVEPOINTS = new AtomicLong();

    final Map<RecordId, Claim> met = new HashMap<>();

    /** The claims that are in the table, or may be. */
    final Map<RecordId, Write> placed = new LinkedHashMap<>();

    private @Nullable String savepoint;
    private boolean mayBeLost;

    RecordFirstProtocol(SqlTransactions store, Connection connection, boolean joined) {
        super(store, connection, joined);
    }

    /** Begins if need be, and notes each id that is {@linkplain #won won} or {@linkplain #found found}. */
    abstract void place(List<Write> claims) throws SQLException;

    @Override
    final Map<RecordId, Claim> claim(List<Write> claims, boolean undoable) throws SQLException {
        try {
            place(claims);
            if (!placed.isEmpty() && (joined || undoable)) {
                String name = "semel_" + SAVEPOINTS.incrementAndGet();
                Sql.execute(connection, "SAVEPOINT " + name);
                savepoint = name;
            }
            return met;
        } catch (SQLException e) {
            // Some drivers reconnect by themselves, so an open connection does not prove that the transaction lasted.
            mayBeLost =
                    Fault.of(store.tables().dialect(), e) == Fault.UNKNOWN || (reportsRollback(e) && !isOnlyAWait(e));
            throw e;
        }
    }

    /** Whether a statement gave up waiting for a lock, and the transaction goes on. */
    boolean isOnlyAWait(SQLException e) {
        return false;
    }

    final void won(Write claim) {
        placed.put(claim.id(), claim);
        met.put(claim.id(), new Won());
    }

    final void found(StoredRecord record) {
        placed.remove(record.id());
        met.put(record.id(), new Found(record));
    }

    final Optional<StoredRecord> read(RecordId id) throws SQLException {
        return Sql.first(connection, store.sql(READ), Rows::record, (Object) id.bytes());
    }

    /** Settles a claim whose insert met this record. */
    final void meet(Write claim, StoredRecord record) throws SQLException {
        if (!Rows.expired(record)) {
            found(record);
        } else if (takeExpired(claim, record)) {
            won(claim);
        }
    }

    private boolean takeExpired(Write claim, StoredRecord expired) throws SQLException {
        return update(
                        store.sql(TAKE_EXPIRED),
                        claim.stamp(),
                        Rows.term(claim),
                        claim.header(),
                        claim.payload(),
                        claim.id().bytes(),
                        expired.stamp())
                > 0;
    }

    /** The values of {@link #INSERT}. */
    static @Nullable Object[] row(Write claim) {
        return new @Nullable Object[] {
            claim.id().bytes(), claim.stamp(), Rows.term(claim), claim.header(), claim.payload()
        };
    }

    @Override
    final void undoWork() throws SQLException {
        Sql.execute(connection, "ROLLBACK TO SAVEPOINT " + savepoint);
    }

    @Override
    final void record(List<Write> writes) throws SQLException {
        if (overwrite(writes) != writes.size()) {
            throw carriedOn();
        }
    }

    /** Overwrites claims with completed records, and returns how many were still there. */
    int overwrite(List<Write> writes) throws SQLException {
        int overwritten = 0;
        for (Write write : writes) {
            overwritten += replace(claimStamp(write), write) ? 1 : 0;
        }
        return overwritten;
    }

    final long claimStamp(Write write) {
        return Objects.requireNonNull(placed.get(write.id())).stamp();
    }

    @Override
    final void release() throws SQLException {
        try {
            Sql.execute(connection, "RELEASE SAVEPOINT " + savepoint);
        } catch (SQLException e) {
            // The claim outlived the savepoint, so it was committed.
            if (Fault.of(store.tables().dialect(), e) == Fault.REFUSED) {
                throw endedByWork(e);
            }
            throw e;
        }
    }

    @Override
    final void undo() throws SQLException {
        if (mayBeLost) {
            throw new SQLException("the whole transaction may have been lost during the claim");
        }
        if (savepoint != null) {
            undoWork();
            Sql.execute(connection, "RELEASE SAVEPOINT " + savepoint);
        }
        delete(List.copyOf(placed.values()));
    }

    void delete(List<Write> claims) throws SQLException {
        for (Write claim : claims) {
            update(store.sql(DELETE), claim.id().bytes(), claim.stamp());
        }
    }
}
