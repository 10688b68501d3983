package dev.semel.bench.transactional;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.bench.Workload;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/**
 * Semel's protocol for PostgreSQL with all else left out: one trip to lock and read, and one to insert and commit. It
 * hashes, checks and decodes nothing, so it is no guard, but it shows how fast that protocol could be.
 */
record BareGuard(String table) {
    static final String NAME = "bare JDBC";

    private static final String DIGEST = "0123456789abcdef";
    private static final byte[] HEADER = new byte[64];
    private static final byte[] RESULT = Workload.RESULT.getBytes(UTF_8);

    void run(Connection connection, String key, TransactionalContenders.Action<Connection> work) throws SQLException {
        try (PreparedStatement claim = connection.prepareStatement(
                "SELECT pg_try_advisory_xact_lock(?); SELECT * FROM " + table + " WHERE id = ?")) {
            claim.setLong(1, ThreadLocalRandom.current().nextLong());
            claim.setBytes(2, idOf(key));
            claim.execute();
        }
        work.on(connection);
        try (PreparedStatement record = connection.prepareStatement(insert() + "; COMMIT")) {
            bind(record, key).execute();
        }
    }

    /** Stores a record for each key, in the open transaction. */
    void store(Connection connection, Iterable<String> keys) throws SQLException {
        try (PreparedStatement records = connection.prepareStatement(insert())) {
            for (String key : keys) {
                bind(records, key).addBatch();
            }
            records.executeBatch();
        }
    }

    private String insert() {
        return "INSERT INTO " + table
                + " (id, stamp, completed, created_at, deadline, header, payload) VALUES (?, 1, TRUE, 1, ?, ?, ?)";
    }

    private static PreparedStatement bind(PreparedStatement insert, String key) throws SQLException {
        insert.setBytes(1, idOf(key));
        insert.setLong(2, System.currentTimeMillis() + Duration.ofDays(1).toMillis());
        insert.setBytes(3, HEADER);
        insert.setBytes(4, RESULT);
        return insert;
    }

    private static byte[] idOf(String key) {
        return (DIGEST + key).getBytes(UTF_8);
    }
}
