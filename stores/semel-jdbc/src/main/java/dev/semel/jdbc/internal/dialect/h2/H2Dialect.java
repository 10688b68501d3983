package dev.semel.jdbc.internal.dialect.h2;

import dev.semel.internal.VendorErrors;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.guard.ColumnValues;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.transaction.RowByRowTransaction;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** H2. It runs in-process, so only commits are slow, and the default protocols are fast enough. */
public final class H2Dialect extends SqlDialect {
    /** H2 treats two batches that wait for each other, however briefly, as a deadlock, and rolls one back. */
    private static final Lock ONE_WAITER = new ReentrantLock(true);

    private static final Map<String, String> FRAGMENTS = Map.of(
            // In most of H2's modes, this keeps the value of its first use until the transaction ends.
            "now", "CAST(FLOOR(EXTRACT(EPOCH FROM CURRENT_TIMESTAMP) * 1000) AS BIGINT)",
            "begin", "BEGIN",
            "limit", "LIMIT %s",
            "blob", "VARBINARY",
            "insert version", "MERGE INTO {p}%s (version) KEY (version) VALUES (1)",
            // H2 reads in index order only if the query sorts by all columns of the index.
            "listing order", "completed, deadline, id");

    public H2Dialect() {
        super("H2", "2.2", FRAGMENTS);
    }

    @Override
    public boolean isEmbedded() {
        return true;
    }

    @Override
    protected SqlFailure classify(SQLException e) {
        return switch (e.getErrorCode()) {
            case 23505, 40001 -> SqlFailure.RACED; // duplicate key, deadlock
            case 50200, 90131 -> SqlFailure.BLOCKED; // lock timeout, concurrent update
            case 22001 -> SqlFailure.NO_ROOM; // value too long
            case 90096, 90097 -> SqlFailure.REFUSED; // no rights, read-only
            default -> SqlFailure.ofStandardState(e);
        };
    }

    @Override
    public VendorErrors.@Nullable Meaning meaningOf(SQLException e) {
        return SqlFailure.hasState(e, "90") ? VendorErrors.Meaning.UNCLEAR : null; // H2's class for all other errors
    }

    @Override
    public boolean reportsMissingTable(SQLException e) {
        return SqlFailure.hasState(e, "42S02", "42S03", "42S04");
    }

    /** H2 fails internally when two sessions create the same index at once. */
    @Override
    public boolean allowsConcurrentDdl() {
        return false;
    }

    @Override
    public Sql.Action limitLockWait(Connection connection, int millis) throws SQLException {
        int usual = Sql.one(connection, "SELECT LOCK_TIMEOUT()", row -> row.getInt(1));
        Sql.execute(connection, "SET LOCK_TIMEOUT " + millis);
        return () -> Sql.execute(connection, "SET LOCK_TIMEOUT " + usual);
    }

    @Override
    public Durability durability(Tables tables, LossPolicy policy) {
        return new H2Durability(policy);
    }

    @Override
    public TransactionProtocol.Factory transactionProtocols(SqlTransactions store) {
        return (borrowed, isJoined) -> new RowByRowTransaction(store, borrowed, isJoined) {
            @Override
            protected void insertUnlessLocked(Write claim) throws SQLException {
                ONE_WAITER.lock();
                try {
                    super.insertUnlessLocked(claim);
                } finally {
                    ONE_WAITER.unlock();
                }
            }
        };
    }

    @Override
    public TableWriter tableWriter(Connection connection, List<Identifier> table) throws SQLException {
        return new TableWriter(connection, this, table) {
            @Override
            public void upsert(ColumnValues key, ColumnValues row) throws SQLException {
                String merge = "MERGE INTO %s (%s) KEY (%s) VALUES (%s)"
                        .formatted(table(), each(row, "%s", ", "), each(key, "%s", ", "), each(row, "?", ", "));
                update(merge, row.values());
            }
        };
    }
}
