package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.dialect.mysql.MysqlStatements.Bound;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The statements that are kept prepared on the server for one connection, whatever its URL says. By default Connector/J
 * parses a statement for each use and sends it as text, and MySQL takes about as long to parse it again as to run it.
 */
final class ServerStatements {
    static final ServerStatements NONE = new ServerStatements(Map.of());

    private static final Logger log = LoggerFactory.getLogger(ServerStatements.class);

    interface Execution<T> {
        T run(PreparedStatement statement) throws SQLException;
    }

    private final Map<String, PreparedStatement> prepared;

    private ServerStatements(Map<String, PreparedStatement> prepared) {
        this.prepared = prepared;
    }

    /** Prepares as many as it can, on a {@linkplain MysqlDriver#plainConnectorJ plain connection of Connector/J}. */
    static ServerStatements prepare(Connection driver, List<String> statements) {
        Map<String, PreparedStatement> prepared = new HashMap<>();
        try {
            for (String sql : statements) {
                prepared.put(sql, (PreparedStatement) driver.getClass()
                        .getMethod("serverPrepareStatement", String.class)
                        .invoke(driver, sql));
            }
        } catch (ReflectiveOperationException e) {
            // The server may have reached max_prepared_stmt_count.
            log.debug("Could not prepare a statement on the server, so it will be sent as text", e);
        }
        return new ServerStatements(prepared);
    }

    boolean isEmpty() {
        return prepared.isEmpty();
    }

    /** Runs the kept statement, or else a new one. */
    <T> T run(Connection connection, Bound bound, Execution<T> execution) throws SQLException {
        PreparedStatement kept = prepared.get(bound.sql());
        if (kept == null) {
            try (PreparedStatement statement = connection.prepareStatement(bound.sql())) {
                return execution.run(Sql.bind(statement, bound.values().toArray()));
            }
        }
        try {
            return execution.run(Sql.bind(kept, bound.values().toArray()));
        } finally {
            // A large result must not stay in memory with the statement.
            Sql.quietly(kept::clearParameters);
        }
    }

    void close() {
        prepared.values().forEach(statement -> Sql.quietly(statement::close));
    }
}
