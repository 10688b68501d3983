package dev.semel.bench.transactional;

import dev.semel.bench.SqlServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** A contender's business table. Its rows are narrow and its key ascends, so the work hides little of a guard's cost. */
public final class Orders {

    private final String table;
    private final String insert;

    Orders(SqlServer server, String table) throws SQLException {
        this.table = table;
        insert = "INSERT INTO " + table + " (reference, cents) VALUES (?, 1999)";
        String serial = server.isPostgresql() ? "GENERATED ALWAYS AS IDENTITY" : "AUTO_INCREMENT";
        server.execute("CREATE TABLE %s (id BIGINT %s PRIMARY KEY, reference VARCHAR(36), cents BIGINT)"
                .formatted(table, serial));
    }

    public void insert(Connection connection, String reference) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(insert)) {
            statement.setString(1, reference);
            statement.executeUpdate();
        }
    }

    /** As one JDBC batch. */
    public void insertAll(Connection connection, List<String> references) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(insert)) {
            for (String reference : references) {
                statement.setString(1, reference);
                statement.addBatch();
            }
            statement.executeBatch();
        }
    }

    String table() {
        return table;
    }
}
