package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.dialect.mysql.MysqlStatements.Bound;
import dev.semel.jdbc.internal.sql.PreparedSessions;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;

/** Sets up the connections that a store holds, and runs statements on them. */
final class MysqlSessions {
    /** Saves the old settings in user variables, which avoids a round trip to read them. */
    private static final String PREPARE = """
            SET @semel_isolation = @@session.{isolation}, @semel_wait = @@session.innodb_lock_wait_timeout,
                SESSION {isolation} = 'READ-COMMITTED', SESSION innodb_lock_wait_timeout = 1
            """;

    private static final String RESTORE = """
            SET SESSION {isolation} = @semel_isolation, SESSION innodb_lock_wait_timeout = @semel_wait,
                @semel_isolation = NULL, @semel_wait = NULL
            """;

    private record SetUp(boolean plain, ServerStatements onServer) {
        static final SetUp NONE = new SetUp(false, ServerStatements.NONE);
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
        Connection connectorJ = MysqlDriver.plainConnectorJ(connection);
        boolean plain = connectorJ != null || MysqlDriver.isPlainMariadb(connection);
        ServerStatements prepared = connectorJ == null || capabilities.mariadb()
                ? ServerStatements.NONE
                : ServerStatements.prepare(connectorJ, frequentStatements);
        setUps.put(connection, new SetUp(plain, prepared));
        return () -> {
            setUps.remove(connection);
            prepared.close();
            Sql.update(connection, RESTORE.replace("{isolation}", capabilities.isolationVariable()));
        };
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
        return setUpOf(connection).onServer().run(connection, write, PreparedStatement::executeUpdate);
    }

    <T> List<T> query(Connection connection, Bound query, Sql.Row<T> row) throws SQLException {
        return setUpOf(connection)
                .onServer()
                .run(connection, query, statement -> Sql.readAll(statement.executeQuery(), row));
    }
}
