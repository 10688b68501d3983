package dev.semel.jdbc.internal.dialect.sqlite;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.transaction.RecordFirstProtocol;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * SQLite has one writer at a time, so a claim is safe once the transaction has the write lock. SQLite does not say who
 * holds that lock, so a call that does not get it in time is busy, whatever the holder's key.
 *
 * <p>Semel's own transactions begin and end in SQL. The driver's commit begins the next transaction at once, and can
 * fail to get the lock after it has committed.
 */
public final class SqliteTransaction extends RecordFirstProtocol {
    private static final String CLAIM = RecordRows.INSERT + "ON CONFLICT (id) DO NOTHING";

    /** A write that changes nothing, which is the only way to take the lock in a transaction that is already open. */
    private static final String LOCK = "DELETE FROM {p}records WHERE FALSE";

    private static final int POLL_MILLIS = 3;
    private static final int QUEUE_MILLIS = 20;

    /** Waiters queue here and only the first polls. So none starves, and the worker competes with only one of them. */
    private final Semaphore queue;

    private boolean savedAutoCommit;
    private boolean foundAutoCommit;
    private Sql.@Nullable Action synchronous;

    SqliteTransaction(SqlTransactions store, Connection connection, boolean joined, Semaphore queue) {
        super(store, connection, joined);
        this.queue = queue;
    }

    @Override
    protected void insertClaims(List<Write> claims) throws SQLException {
        // A replay needs no lock. In a caller's transaction, though, a read would fix a snapshot that cannot write.
        if (!joined && readAll(claims)) {
            return;
        }
        if (!lock(() -> claims.stream().allMatch(claim -> store.isRunning(claim.id())))) {
            return;
        }
        for (Write claim : claims) {
            if (update(tables.sql(CLAIM), RecordRows.insertion(claim)) > 0) {
                won(claim);
            } else {
                decideAgainst(claim, read(claim.id()).orElseThrow());
            }
        }
    }

    /** Returns whether every id has a record. */
    private boolean readAll(List<Write> claims) throws SQLException {
        for (Write claim : claims) {
            Optional<StoredRecord> record = read(claim.id());
            record.filter(live -> !RecordRows.expired(live)).ifPresent(this::found);
        }
        return decided.size() == claims.size();
    }

    @Override
    protected void begin() throws SQLException {
        if (!lock(() -> false)) {
            throw SqlFailure.RACED.exception("another transaction kept the database locked");
        }
    }

    private boolean lock(BooleanSupplier shouldGiveUp) throws SQLException {
        long deadline = System.nanoTime() + store.timeout.toNanos() * 2 / 3;
        BooleanSupplier keepWaiting = () -> deadline - System.nanoTime() > 0 && !shouldGiveUp.getAsBoolean();
        // A caller may hold the lock already, and must not queue behind those who wait for it.
        if (joined) {
            return poll(keepWaiting);
        }
        try {
            while (!queue.tryAcquire(QUEUE_MILLIS, TimeUnit.MILLISECONDS)) {
                if (!keepWaiting.getAsBoolean()) {
                    return false;
                }
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
        try {
            return poll(keepWaiting);
        } finally {
            queue.release();
        }
    }

    private boolean poll(BooleanSupplier keepWaiting) throws SQLException {
        Sql.Action restoreWait = tables.dialect().limitLockWait(connection, POLL_MILLIS);
        try {
            while (true) {
                try {
                    takeLock();
                    return true;
                } catch (SQLException e) {
                    if (SqlFailure.of(tables.dialect(), e) != SqlFailure.RACED) {
                        throw e;
                    }
                    boolean snapshotIsStale = SqliteDialect.mentions(e, "SQLITE_BUSY_SNAPSHOT");
                    if (snapshotIsStale || !keepWaiting.getAsBoolean() || !pause(1)) {
                        return false;
                    }
                }
            }
        } finally {
            restoreWait.run();
        }
    }

    private void takeLock() throws SQLException {
        if (joined) {
            update(tables.sql(LOCK));
            return;
        }
        if (!savedAutoCommit) {
            savedAutoCommit = true;
            foundAutoCommit = connection.getAutoCommit();
        }
        connection.setAutoCommit(false);
        rollBackAnything();
        if (synchronous == null) {
            synchronous = SqliteDurability.syncCommits(connection);
        }
        Sql.execute(connection, "BEGIN IMMEDIATE");
    }

    @Override
    protected boolean toleratesRenewals() {
        return false;
    }

    @Override
    protected void commit() throws SQLException {
        Sql.execute(connection, "COMMIT");
    }

    /** With auto-commit off, the driver expects a transaction to be open. A deferred one holds no lock. */
    @Override
    protected void end(boolean committed) throws SQLException {
        if (!connection.getAutoCommit()) {
            if (!committed) {
                rollBackAnything();
            }
            if (synchronous != null) {
                synchronous.run();
            }
            Sql.execute(connection, "BEGIN DEFERRED");
            connection.setAutoCommit(foundAutoCommit);
        }
    }

    private void rollBackAnything() throws SQLException {
        try {
            Sql.execute(connection, "ROLLBACK");
        } catch (SQLException e) {
            if (!SqliteDialect.mentions(e, "no transaction is active")) {
                throw e;
            }
        }
    }
}
