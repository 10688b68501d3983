package dev.semel.jdbc.internal.transaction;

import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** H2 cannot skip an uncommitted insert, so a claim waits for one, but only for the shortest lock time-out. */
final class RowByRowTransaction extends RecordFirstProtocol {
    private static final int DUPLICATE_KEY = 23505;

    /** Two batches that wait for each other, however briefly, are a deadlock to H2, which rolls one of them back. */
    private static final Lock ONE_WAITER = new ReentrantLock(true);

    RowByRowTransaction(SqlTransactions store, Connection connection, boolean joined) {
        super(store, connection, joined);
    }

    @Override
    protected void place(List<Write> claims) throws SQLException {
        begin();
        int usual = Sql.query(connection, "SELECT LOCK_TIMEOUT()", row -> row.getInt(1))
                .get(0);
        Sql.execute(connection, "SET LOCK_TIMEOUT 1");
        try {
            for (Write claim : claims) {
                placeUnlessLocked(claim);
            }
        } finally {
            Sql.execute(connection, "SET LOCK_TIMEOUT " + usual);
        }
    }

    private void placeUnlessLocked(Write claim) throws SQLException {
        ONE_WAITER.lock();
        try {
            // The second try is for a record that was purged between the insert and the read.
            for (int tries = 0; tries < 2 && !met.containsKey(claim.id()); tries++) {
                place(claim);
            }
        } catch (SQLException e) {
            if (SqlFailure.of(Dialect.H2, e) != SqlFailure.BLOCKED) {
                throw e;
            }
        } finally {
            ONE_WAITER.unlock();
        }
    }

    private void place(Write claim) throws SQLException {
        try {
            update(store.sql(INSERT), row(claim));
            won(claim);
        } catch (SQLException e) {
            if (e.getErrorCode() != DUPLICATE_KEY) {
                throw e;
            }
            Optional<StoredRecord> record = read(claim.id());
            if (record.isPresent()) {
                meet(claim, record.get());
            }
        }
    }
}
