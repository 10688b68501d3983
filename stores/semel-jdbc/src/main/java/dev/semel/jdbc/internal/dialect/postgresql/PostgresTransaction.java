package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import dev.semel.store.RecordId;
import dev.semel.store.StoredRecord;
import dev.semel.store.Transaction.Claim;
import dev.semel.store.Transaction.Found;
import dev.semel.store.Transaction.Won;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * PostgreSQL. The primary key decides every claim; advisory locks only keep a duplicate from waiting or doing useless
 * work. Nothing lasts beyond the transaction, so it works through PgBouncer's transaction mode. There are two protocols.
 *
 * <p><b>Record last</b> writes one row once. It locks the key, reads the record in a second statement, and after the
 * work inserts the completed record and commits. The read needs a snapshot newer than the lock, so this is for READ
 * COMMITTED; and it would leave no trace if the work committed, so it is for work that is monitored. An optimistic call
 * skips the read, at any isolation level, and takes the lock as it inserts.
 *
 * <p><b>Record first</b> serves the rest. It inserts an unfinished record, and overwrites it after the work.
 *
 * <p>A batch is record first, and holds no lock for each key, since that would fill the server's lock table. A
 * record-last call could not see its uncommitted rows. So a batch takes a shared advisory lock, the <em>flag</em>, and
 * then tests each key's lock, while the call takes its key's lock and then tests the flag. One of them always sees the
 * other. A call that sees the flag switches to record first, and finds the batch's row.
 *
 * <p>If the records of a batch are known before its work, and the transaction is Semel's own, they are inserted
 * completed and never overwritten. The work then cannot commit, since that would record unfinished work as done. Such a
 * batch of one is record last, and blocks commits only if it has to write its record early.
 */
final class PostgresTransaction extends TransactionProtocol {

    private static final String IN_FAILED_TRANSACTION = "25P02";
    private static final int FLAGS = 32;
    private static final int MAX_ROUNDS = 6;

    /** Whether Semel's own transactions last ran at READ COMMITTED. It only chooses what to try first. */
    private final AtomicBoolean expectReadCommitted;

    private final RecentDuplicates duplicates;
    private final GuardedSessions sessions;
    private final PostgresDurability durability;
    private final Map<RecordId, Claim> decided = new HashMap<>();
    private final PostgresScript ending;

    /** The completed record of a call whose claim was never written. */
    private @Nullable Write lastRecord;

    private long began;
    private boolean readCommitted;
    private boolean holdsLock;
    private boolean hasSavepoint;
    private boolean commitBlocked;

    PostgresTransaction(
            SqlTransactions store,
            Connection connection,
            boolean joined,
            AtomicBoolean expectReadCommitted,
            RecentDuplicates duplicates,
            GuardedSessions sessions) {
        super(store, connection, joined);
        this.expectReadCommitted = expectReadCommitted;
        this.duplicates = duplicates;
        this.sessions = sessions;
        durability = (PostgresDurability) store.durability;
        ending = script();
    }

    @Override
    protected Map<RecordId, Claim> claim(List<Write> claims, boolean undoable) throws SQLException {
        begin();
        boolean mayRecordLast = monitored
                && (isolation == null ? expectReadCommitted.get() : isolation == Connection.TRANSACTION_READ_COMMITTED);
        if (!mayRecordLast || !claimByLock(claims.get(0))) {
            claimByInsert(claims, undoable);
        }
        return decided;
    }

    /** Claims by the record-last protocol, and returns whether that decided the claim. */
    private boolean claimByLock(Write claim) throws SQLException {
        List<Boolean> flagFree = new ArrayList<>(1);
        List<StoredRecord> records = new ArrayList<>(1);
        Sql.Row<?> locked =
                row -> noteIsolation(row.getBoolean(1)) && row.getObject(2) != null && flagFree.add(row.getBoolean(2));
        int flag = flag(claim);
        script().query(PostgresLoneCall.LOCK, locked, tables.lockKey(claim.id()), flagSpace(), flag, flagSpace(), flag)
                .query(tables.sql(RecordRows.READ), row -> records.add(RecordRows.record(row)), (Object)
                        claim.id().bytes())
                .run();
        if (!records.isEmpty() && !RecordRows.expired(records.get(0))) {
            decided.put(claim.id(), new Found(records.get(0)));
        } else if (readCommitted && records.isEmpty() && flagFree.contains(true)) {
            decided.put(claim.id(), new Won());
            holdsLock = true;
            postponed = claim;
        } else if (!flagFree.isEmpty()) {
            if (!readCommitted) {
                startOver(); // At SERIALIZABLE, the read would conflict with other keys.
            }
            return false;
        }
        return true;
    }

    /** Claims by the record-first protocol. It repeats only after an expired record, a lock conflict, or a duplicate that
     * a batch did not expect. */
    private void claimByInsert(List<Write> claims, boolean undoable) throws SQLException {
        List<Write> pending = claims;
        Set<RecordId> blocked = new HashSet<>();
        boolean clearExpired = false;
        boolean allOrNone = claims.size() > 1 && !joined && !duplicates.any();
        for (int round = 0; round < MAX_ROUNDS && !pending.isEmpty(); round++) {
            try {
                List<Write> open = without(pending, blocked);
                Set<RecordId> passed = open.isEmpty() ? Set.of() : insert(open, allOrNone, clearExpired, undoable);
                find(without(pending, decided.keySet()));
                pending = without(pending, decided.keySet()).stream()
                        .filter(claim -> passed.contains(claim.id()))
                        .toList();
                clearExpired = true;
            } catch (SQLException e) {
                if (SqlFailure.hasState(e, "55P03", "40001", "40P01")) {
                    // A lock timeout, a row newer than the snapshot, or a deadlock.
                    startOver();
                    blocked.addAll(probe(without(claims, blocked)));
                    startOver();
                } else if (allOrNone && SqlFailure.hasState(e, "23505", "22012")) {
                    startOver();
                } else {
                    throw e;
                }
                duplicates.note();
                allOrNone = false;
                pending = claims;
                clearExpired = false;
            }
        }
    }

    /** Records the claims that it wins, and returns the ids whose locks were free. */
    private Set<RecordId> insert(List<Write> claims, boolean allOrNone, boolean clearExpired, boolean undoable)
            throws SQLException {
        PostgresScript script = script();
        boolean first = (joined || holdsSettings) && !hasSavepoint;
        if (first) {
            script.add("SAVEPOINT semel_claim");
        }
        script.query(PostgresClaimSql.SAVE_TIMEOUT, this::readTransactionState).add(PostgresClaimSql.SHORTEN_TIMEOUT);
        boolean completed = claims.get(0).completed();
        if (completed && !commitBlocked) {
            script.add(PostgresClaimSql.BLOCK_COMMIT);
            commitBlocked = true;
        }
        if (clearExpired) {
            script.add(
                    tables.sql(PostgresClaimSql.DELETE_EXPIRED),
                    script.ids(claims.stream().map(Write::id)));
        }
        Set<RecordId> passed = new HashSet<>();
        Sql.Row<?> reader = row -> {
            RecordId id = RecordId.of(row.getBytes(1));
            if (row.getBoolean(2)) {
                decided.put(id, new Won());
            }
            return passed.add(id);
        };
        List<@Nullable Object> values = PostgresRows.values(connection, PostgresRows.claimColumns(tables), claims);
        if (claims.size() > 1) {
            Long[] flags = claims.stream().map(claim -> (long) flag(claim)).toArray(Long[]::new);
            script.add(PostgresClaimSql.TAKE_FLAGS, flagSpace(), connection.createArrayOf("int8", flags));
        }
        values.add(completed);
        if (allOrNone) {
            script.add(tables.sql(PostgresClaimSql.CLAIM_ALL), values.toArray());
        } else {
            String insert = claims.size() == 1 ? PostgresClaimSql.CLAIM_ONE : PostgresClaimSql.CLAIM_MANY;
            script.query(tables.sql(insert), reader, values.toArray());
        }
        script.add(PostgresClaimSql.RESTORE_TIMEOUT);
        hasSavepoint |= first;
        try {
            (undoable ? script.add("SAVEPOINT semel_work") : script).run();
        } catch (SQLException e) {
            // An already failed transaction made no savepoint, and an enclosing call's must not be used for it.
            hasSavepoint &= !(first && IN_FAILED_TRANSACTION.equals(e.getSQLState()));
            throw e;
        }
        if (allOrNone) {
            claims.forEach(claim -> decided.put(claim.id(), new Won()));
        } else if (claims.size() > 1 && decided.size() < claims.size()) {
            duplicates.note();
        }
        return passed;
    }

    private void find(List<Write> claims) throws SQLException {
        if (!claims.isEmpty()) {
            for (StoredRecord record : Sql.query(
                    connection,
                    tables.sql(PostgresClaimSql.READ),
                    RecordRows::record,
                    script().ids(claims.stream().map(Write::id)))) {
                if (!RecordRows.expired(record)) {
                    decided.put(record.id(), new Found(record));
                }
            }
        }
    }

    private Set<RecordId> probe(List<Write> claims) throws SQLException {
        Set<RecordId> blocked = new HashSet<>();
        String ids = claims.stream().map(claim -> claim.id().toString()).collect(Collectors.joining(" "));
        script().add("SELECT set_config('semel.ids', ?, true) IS NULL", ids)
                .add(tables.sql(PostgresClaimSql.PROBE))
                .query(
                        "SELECT unnest(string_to_array(trim(current_setting('semel.ids')), ' '))",
                        row -> blocked.add(RecordId.of(HexFormat.of().parseHex(row.getString(1)))))
                .run();
        return blocked;
    }

    /** Undoes all that the claim has done. Without a savepoint, that also gives a new snapshot. */
    private void startOver() throws SQLException {
        decided.clear();
        commitBlocked = false;
        if (hasSavepoint) {
            Sql.execute(connection, "ROLLBACK TO SAVEPOINT semel_claim");
        } else {
            connection.rollback();
        }
    }

    private boolean readTransactionState(ResultSet row) throws SQLException {
        began = row.getLong(1);
        return noteIsolation(row.getBoolean(2));
    }

    private boolean noteIsolation(boolean isReadCommitted) {
        readCommitted = isReadCommitted;
        if (!joined && isolation == null && expectReadCommitted.get() != readCommitted) {
            expectReadCommitted.set(readCommitted);
        }
        return true;
    }

    @Override
    protected void insertLate(Write claim) throws SQLException {
        PostgresScript script = addUnclaimed(script(), claim);
        commitBlocked = claim.completed();
        try {
            (commitBlocked ? script.add(PostgresClaimSql.BLOCK_COMMIT) : script).run();
        } catch (SQLException e) {
            throw explain(e);
        }
    }

    /** For a transaction that goes on, and so needs its lock timeout back. */
    private PostgresScript addUnclaimed(PostgresScript script, Write write) {
        return script.query(PostgresClaimSql.SAVE_TIMEOUT, this::readTransactionState)
                .add(tables.sql(PostgresLoneCall.INSERT_UNCLAIMED), unclaimed(write))
                .add(PostgresClaimSql.RESTORE_TIMEOUT);
    }

    private @Nullable Object[] unclaimed(Write write) {
        return PostgresLoneCall.unclaimed(write, tables.lockKey(write.id()), store.timeout);
    }

    @Override
    protected void undoWork() throws SQLException {
        Sql.execute(connection, "ROLLBACK TO SAVEPOINT semel_work");
    }

    @Override
    protected void record(List<Write> writes) throws SQLException {
        if (commitBlocked) {
            ending.add(PostgresClaimSql.ALLOW_COMMIT);
            return;
        }
        if (postponed != null) {
            lastRecord = writes.get(0);
            return;
        }
        List<@Nullable Object> values = PostgresRows.values(connection, PostgresRows.RECORD_COLUMNS, writes);
        values.addAll(0, List.of(began, writes.get(0).completed()));
        String statement = writes.size() == 1 ? PostgresClaimSql.COMPLETE_ONE : PostgresClaimSql.COMPLETE_MANY;
        ending.add(tables.sql(statement), values.toArray());
    }

    @Override
    protected boolean replace(long stamp, Write write) throws SQLException {
        return update(tables.sql(PostgresClaimSql.REPLACE), RecordRows.replacement(stamp, write)) > 0;
    }

    @Override
    protected void commit() throws SQLException {
        endWith("COMMIT");
    }

    @Override
    protected void release() throws SQLException {
        endWith("RELEASE SAVEPOINT semel_claim");
    }

    @Override
    protected void leaveOpen() throws SQLException {
        endWith(null);
    }

    private void endWith(@Nullable String statement) throws SQLException {
        Write write = lastRecord;
        if (write == null) {
            ending.query(durability.guard(), durability::readGuard);
        } else if (holdsLock) {
            addWithGuard(PostgresLoneCall.INSERT_LOCKED, RecordRows.insertion(write));
        } else if (statement != null) {
            addWithGuard(PostgresLoneCall.INSERT_UNCLAIMED, unclaimed(write));
        } else {
            addUnclaimed(ending, write).query(durability.guard(), durability::readGuard);
        }
        try {
            (statement == null ? ending : ending.add(statement)).run();
        } catch (SQLException e) {
            // The division by zero in a completion, or a savepoint or a cursor that is gone.
            if (postponed == null && SqlFailure.hasState(e, "22012", "3B001", "34000")) {
                throw endedByWork(e);
            }
            throw explain(e);
        }
    }

    private void addWithGuard(String insert, @Nullable Object[] values) {
        sessions.addInsert(ending, connection, tables.sql(insert), values);
    }

    private static SQLException explain(SQLException e) {
        if (PostgresLoneCall.foundKeyTaken(e)) {
            return keyIsTaken();
        }
        return IN_FAILED_TRANSACTION.equals(e.getSQLState()) ? continuedAfterFailure() : PostgresTimeline.explain(e);
    }

    @Override
    protected void undo() throws SQLException {
        if (hasSavepoint) {
            Sql.execute(connection, "ROLLBACK TO SAVEPOINT semel_claim; RELEASE SAVEPOINT semel_claim");
        }
    }

    private static List<Write> without(List<Write> claims, Set<RecordId> ids) {
        return claims.stream().filter(claim -> !ids.contains(claim.id())).toList();
    }

    private PostgresScript script() {
        return new PostgresScript(connection);
    }

    /** Returns the first half of a flag's two-part lock key. Nodes of different versions must agree on both halves. */
    private int flagSpace() {
        return tables.prefix().hashCode();
    }

    /** An id starts with a digest of its operation and caller, so one operation's batches rarely slow another. */
    private static int flag(Write claim) {
        return Math.floorMod(claim.id().bytes()[0], FLAGS);
    }
}
