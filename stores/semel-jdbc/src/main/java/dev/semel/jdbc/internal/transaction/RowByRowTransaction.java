package dev.semel.jdbc.internal.transaction;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Optional;

/**
 * The default protocol: standard SQL, with one insert for each claim. Standard SQL cannot skip an uncommitted insert,
 * so a claim waits for one, but only for the shortest lock timeout.
 */
public class RowByRowTransaction extends RecordFirstProtocol {

    public RowByRowTransaction(SqlTransactions store, Connection connection, boolean joined) {
        super(store, connection, joined);
    }

    @Override
    protected final void insertClaims(List<Write> claims) throws SQLException {
        begin();
        Sql.Action restoreWait = tables.dialect().limitLockWait(connection, 1);
        try {
            for (Write claim : claims) {
                insertUnlessLocked(claim);
            }
        } finally {
            restoreWait.run();
        }
    }

    protected void insertUnlessLocked(Write claim) throws SQLException {
        try {
            // The second try is for a record that was purged between the insert and the read.
            for (int tries = 0; tries < 2 && !decided.containsKey(claim.id()); tries++) {
                insert(claim);
            }
        } catch (SQLException e) {
            if (SqlFailure.of(tables.dialect(), e) != SqlFailure.BLOCKED) {
                throw e;
            }
        }
    }

    private void insert(Write claim) throws SQLException {
        try {
            update(tables.sql(RecordRows.INSERT), RecordRows.insertion(claim));
            won(claim);
        } catch (SQLException e) {
            if (!tables.dialect().reportsDuplicateKey(e)) {
                throw e;
            }
            Optional<StoredRecord> record = read(claim.id());
            if (record.isPresent()) {
                decideAgainst(claim, record.get());
            }
        }
    }
}
