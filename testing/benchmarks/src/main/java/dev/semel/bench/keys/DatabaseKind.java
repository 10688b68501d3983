package dev.semel.bench.keys;

import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.UUID;

/** What differs between the two databases. Each stores a UUID in 16 bytes. */
enum DatabaseKind {
    MYSQL("MySQL", "BINARY(16)") {
        @Override
        PrivateServer start(long bufferMib) {
            return PrivateServer.start(
                    Server.MYSQL, "--innodb-buffer-pool-size=" + bufferMib + "M", "--innodb-redo-log-capacity=1G");
        }

        @Override
        Object parameter(UUID uuid) {
            return ByteBuffer.allocate(16)
                    .putLong(uuid.getMostSignificantBits())
                    .putLong(uuid.getLeastSignificantBits())
                    .array();
        }

        @Override
        long bufferBytes(Connection connection) throws SQLException {
            return number(connection, "SELECT @@innodb_buffer_pool_size");
        }

        /** InnoDB keeps the rows in the primary key's tree, so this is the whole table. */
        @Override
        long primaryKeyBytes(Connection connection, String table) throws SQLException {
            try (Statement statement = connection.createStatement()) {
                statement.execute("ANALYZE TABLE " + table);
            }
            return number(
                    connection,
                    "SELECT stat_value * @@innodb_page_size FROM mysql.innodb_index_stats WHERE table_name = '" + table
                            + "' AND index_name = 'PRIMARY' AND stat_name = 'size'");
        }
    },

    POSTGRESQL("PostgreSQL", "uuid") {
        @Override
        PrivateServer start(long bufferMib) {
            return PrivateServer.start(Server.POSTGRESQL, "-c", "shared_buffers=" + bufferMib + "MB");
        }

        @Override
        Object parameter(UUID uuid) {
            return uuid;
        }

        @Override
        long bufferBytes(Connection connection) throws SQLException {
            return number(connection, "SELECT pg_size_bytes(current_setting('shared_buffers'))");
        }

        @Override
        long primaryKeyBytes(Connection connection, String table) throws SQLException {
            return number(connection, "SELECT pg_relation_size('" + table + "_pkey')");
        }
    };

    final String label;
    final String uuidType;

    DatabaseKind(String label, String uuidType) {
        this.label = label;
        this.uuidType = uuidType;
    }

    abstract PrivateServer start(long bufferMib);

    abstract Object parameter(UUID uuid);

    /** As the server reports it, since it may round what it was given. */
    abstract long bufferBytes(Connection connection) throws SQLException;

    abstract long primaryKeyBytes(Connection connection, String table) throws SQLException;

    static long number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getLong(1);
        }
    }
}
