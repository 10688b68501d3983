package dev.semel.jdbc.internal.store;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.internal.record.StateMachine;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;

/** Proves at start-up that calls can work, by claiming a record and completing it with the statements that they use. */
record TrialRecord(Connection connection, Tables tables, BatchProtocol protocol) {
    private static final String ID_PREFIX = "semel start-up: ";
    private static final Duration LEASE = Duration.ofMinutes(1);
    private static final byte[] HEADER = StateMachine.headerOfNoCall();
    private static final byte[] PAYLOAD = {0};

    private static final String FIND_ABANDONED =
            "SELECT id FROM {p}records WHERE id > ? AND id < ? AND deadline <= {now}";
    private static final String DELETE = "DELETE FROM {p}records WHERE id = ?";

    /** Leaves no row behind, and deletes those of earlier trials that were cut short. */
    void run() throws SQLException {
        Sql.Action restore = protocol.prepare(connection);
        try {
            claimAndComplete(RecordId.of(idOf(UUID.randomUUID().toString())));
            for (byte[] id :
                    Sql.query(connection, tables.sql(FIND_ABANDONED), row -> row.getBytes(1), idOf(""), idOf("~"))) {
                delete(id);
            }
        } catch (SQLException e) {
            SqlFailure kind = SqlFailure.of(tables.dialect(), e);
            throw kind == SqlFailure.WRONG_SERVER || Startup.lostRace(tables.dialect(), e)
                    ? e
                    : new SQLException("it did not take a trial record. " + e.getMessage(), e);
        } finally {
            Sql.quietly(restore);
        }
    }

    private void claimAndComplete(RecordId id) throws SQLException {
        send(new StoreRequest.Claim(new Write(id, 1, false, LEASE, HEADER, PAYLOAD)), id);
        try {
            send(new StoreRequest.Replace(1, new Write(id, 2, true, Duration.ZERO, HEADER, PAYLOAD)), id);
        } catch (SQLException e) {
            Sql.quietly(() -> delete(id.bytes()));
            throw e;
        }
        delete(id.bytes());
    }

    private void send(StoreRequest<?> request, RecordId id) throws SQLException {
        RequestBatch batch = new RequestBatch(protocol.mixesWrites());
        batch.offer(request);
        if (!protocol.apply(connection, batch).written().contains(id)) {
            // An open transaction may hold a lock that this id shares with others. The next try has another id.
            throw SqlFailure.RACED.exception("it did not take a trial record, and gave no reason");
        }
    }

    private void delete(byte[] id) throws SQLException {
        Sql.update(connection, tables.sql(DELETE), (Object) id);
    }

    private static byte[] idOf(String suffix) {
        return (ID_PREFIX + suffix).getBytes(US_ASCII);
    }
}
