package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.internal.dialect.postgresql.PostgresScript;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.transaction.SqlTransaction;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;

/** Refuses the settings of a pool, a driver or a session under which a first call would work and later ones fail. */
final class ConnectionSettings {
    private static final String DRUID_WALL = "com.alibaba.druid.wall.WallFilter";

    /** More rows than any of Semel's queries returns. */
    private static final long ENOUGH_ROWS = 1_000_000;

    private ConnectionSettings() {}

    /** Sends nothing, so that it can come before the first statement that the pool would block. */
    static void checkPool(DataSource pool) throws SQLException {
        if (hasBlockingWall(pool)) {
            throw new SQLException("Druid's wall filter would block some of Semel's statements, which it cannot parse."
                    + " Take wall out of the pool's filters, or have it only log: set its throwException to false"
                    + " (spring.datasource.druid.filter.wall.throw-exception)");
        }
    }

    /** The connection is in auto-commit mode. */
    static void check(Connection connection, Dialect dialect) throws SQLException {
        if (dialect == Dialect.POSTGRESQL) {
            checkSavepoints(connection);
        } else if (dialect == Dialect.MYSQL || dialect == Dialect.MARIADB) {
            checkSession(connection, dialect);
        }
    }

    private static boolean hasBlockingWall(DataSource pool) throws SQLException {
        try {
            Class<?> wall = Class.forName(DRUID_WALL, false, pool.getClass().getClassLoader());
            return pool.isWrapperFor(wall)
                    && (Boolean) wall.getMethod("isThrowException").invoke(pool.unwrap(wall));
        } catch (ReflectiveOperationException | RuntimeException noDruid) {
            return false;
        }
    }

    /** The driver can wrap each send in a savepoint of its own, whose release takes those inside it along. */
    private static void checkSavepoints(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        try {
            Sql.execute(connection, "SELECT 1");
            new PostgresScript(connection)
                    .add("SELECT 1")
                    .add("SAVEPOINT semel_trial")
                    .run();
            Sql.execute(connection, "RELEASE SAVEPOINT semel_trial");
        } catch (SQLException e) {
            throw "3B001".equals(e.getSQLState())
                    ? new SQLException(
                            "the driver releases Semel's savepoints, so work could not be undone. Take"
                                    + " cleanupSavepoints=true out of the URL",
                            e)
                    : e;
        } finally {
            SqlTransaction.quietly(connection::rollback);
            connection.setAutoCommit(true);
        }
    }

    private static void checkSession(Connection connection, Dialect dialect) throws SQLException {
        // MySQL judges an update by the table that it changes, which Semel always reaches by a key.
        if (dialect == Dialect.MARIADB && holds(connection, "@@sql_safe_updates")) {
            throw new SQLException("sql_safe_updates is on, and MariaDB would refuse Semel's batches and purges. Add"
                    + " sessionVariables=sql_safe_updates=0 to the URL");
        }
        if (holds(connection, "@@sql_select_limit < " + ENOUGH_ROWS)) {
            throw new SQLException("sql_select_limit would cut Semel's reads short. Take maxRows out of the URL, or add"
                    + " sessionVariables=sql_select_limit=DEFAULT to it and unset the server's");
        }
    }

    private static boolean holds(Connection connection, String condition) throws SQLException {
        return Sql.query(connection, "SELECT " + condition + " LIMIT 1", row -> row.getBoolean(1))
                .get(0);
    }
}
