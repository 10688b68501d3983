package dev.semel.bench.peers;

import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Sets up a peer's table. */
final class PeerTable {

    private static final int ROWS_PER_BATCH = 5_000;

    private PeerTable() {}

    /** Keys compare as bytes, which is the cheapest way. The PostgreSQL server has no locale, and so does it anyway. */
    static void create(SqlServer server, String definition) throws SQLException {
        server.execute(definition + (server.isPostgresql() ? "" : " CHARACTER SET ascii COLLATE ascii_bin"));
    }

    /** Runs an insert whose one parameter is a random key, as often as asked. */
    static void fill(DataSource pool, String insert, long rows) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement(insert)) {
            connection.setAutoCommit(false);
            for (long row = 1; row <= rows; row++) {
                statement.setString(1, Workload.randomKey());
                statement.addBatch();
                if (row % ROWS_PER_BATCH == 0 || row == rows) {
                    statement.executeBatch();
                    connection.commit();
                }
            }
        }
    }
}
