package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.dialect.mysql.MysqlStatements.Bound;
import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.PreparedSessions;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Sets up the connections that a store holds, and runs statements on them.
 *
 * <p>MySQL takes about as long to parse and resolve a statement as to run it, and by default Connector/J sends each as
 * text. So the statements of calls are prepared on the server, once for each connection, whatever the URL says.
 */
final class MysqlSessions {
    private static final Logger log = LoggerFactory.getLogger(MysqlSessions.class);
    private static final String CONNECTOR_J = "com.mysql.cj.jdbc.ConnectionImpl";
    private static final String MARIADB_DRIVER = "org.mariadb.jdbc.Connection";

    /** Saves the old settings in user variables, which avoids a round trip to read them. */
    private static final String PREPARE = """
            SET @semel_isolation = @@session.{isolation}, @semel_wait = @@session.innodb_lock_wait_timeout,
                SESSION {isolation} = 'READ-COMMITTED', SESSION innodb_lock_wait_timeout = 1
            """;

    private static final String RESTORE = """
            SET SESSION {isolation} = @semel_isolation, SESSION innodb_lock_wait_timeout = @semel_wait,
                @semel_isolation = NULL, @semel_wait = NULL
            """;

    private interface Execution<T> {
        T run(PreparedStatement statement) throws SQLException;
    }

    private record SetUp(boolean plain, Map<String, PreparedStatement> onServer) {
        static final SetUp NONE = new SetUp(false, Map.of());
    }

    private final MysqlCapabilities capabilities;
    private final List<String> frequentStatements;
    private final PreparedSessions<SetUp> setUps = new PreparedSessions<>();

    MysqlSessions(MysqlCapabilities capabilities, List<String> frequentStatements) {
        this.capabilities = capabilities;
        this.frequentStatements = frequentStatements;
    }

    /** Changes the session's settings, prepares its statements, and returns how to undo both. */
    Sql.Action prepare(Connection connection) throws SQLException {
        Sql.update(connection, PREPARE.replace("{isolation}", capabilities.isolationVariable()));
        Connection connectorJ = plainConnectorJ(connection);
        boolean plain = connectorJ != null || isPlainMariadb(connection);
        Map<String, PreparedStatement> prepared =
                connectorJ == null || capabilities.mariadb() ? Map.of() : prepareOnServer(connectorJ);
        setUps.put(connection, new SetUp(plain, prepared));
        return () -> {
            setUps.remove(connection);
            prepared.values().forEach(statement -> Sql.quietly(statement::close));
            Sql.update(connection, RESTORE.replace("{isolation}", capabilities.isolationVariable()));
        };
    }

    /** Returns Connector/J's own connection, unless it may connect again inside a call. A failover mode wraps it. */
    private static @Nullable Connection plainConnectorJ(Connection connection) {
        Connection driver = ConnectionPools.driverConnection(connection, CONNECTOR_J);
        try {
            return driver != null
                            && driver.getClass().getMethod("getProperties").invoke(driver) instanceof Properties options
                            && Stream.of("autoReconnect", "autoReconnectForPools")
                                    .allMatch(name ->
                                            options.getProperty(name, "false").equalsIgnoreCase("false"))
                    ? driver
                    : null;
        } catch (ReflectiveOperationException unknownVersion) {
            return null;
        }
    }

    /** In its failover modes, which the URL's scheme names, the driver connects again inside the call that fails. */
    private static boolean isPlainMariadb(Connection connection) throws SQLException {
        Connection driver = ConnectionPools.driverConnection(connection, MARIADB_DRIVER);
        return driver != null && driver.getMetaData().getURL().startsWith("jdbc:mariadb://");
    }

    private Map<String, PreparedStatement> prepareOnServer(Connection driver) {
        Map<String, PreparedStatement> prepared = new HashMap<>();
        try {
            for (String sql : frequentStatements) {
                prepared.put(sql, (PreparedStatement) driver.getClass()
                        .getMethod("serverPrepareStatement", String.class)
                        .invoke(driver, sql));
            }
        } catch (ReflectiveOperationException e) {
            // The server may have reached max_prepared_stmt_count.
            log.debug("Could not prepare a statement on the server, so it will be sent as text", e);
        }
        return prepared;
    }

    /** Returns whether the connection is a known driver's own, and never connects again by itself. */
    boolean isPlain(Connection connection) {
        return setUpOf(connection).plain();
    }

    boolean preparesOnServer(Connection connection) {
        return !setUpOf(connection).onServer().isEmpty();
    }

    private SetUp setUpOf(Connection connection) {
        return Objects.requireNonNullElse(setUps.get(connection), SetUp.NONE);
    }

    int update(Connection connection, Bound write) throws SQLException {
        capabilities.checkFits(write.sql(), write.values());
        return run(connection, write, PreparedStatement::executeUpdate);
    }

    <T> List<T> query(Connection connection, Bound query, Sql.Row<T> row) throws SQLException {
        return run(connection, query, statement -> Sql.readAll(statement.executeQuery(), row));
    }

    private <T> T run(Connection connection, Bound bound, Execution<T> execution) throws SQLException {
        PreparedStatement kept = setUpOf(connection).onServer().get(bound.sql());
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
}
