package dev.semel.jdbc.internal.durability;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Checks that the database keeps what one store acknowledges: it syncs each commit, and it is still the database that
 * holds the records. A check fails with {@link SqlFailure#WRONG_SERVER} if a new connection might pass it, and
 * otherwise with {@link SqlFailure#NOT_DURABLE}.
 */
public interface Durability {

    /** Runs the checks that need no tables. */
    void checkServer(Connection connection) throws SQLException;

    /** Runs the remaining checks, once the tables exist. */
    default void checkTables(Connection connection) throws SQLException {}

    /** Checks a connection in auto-commit mode before the store works through it. */
    default void check(Connection connection) throws SQLException {
        checkServer(connection);
        checkTables(connection);
    }

    /** Records that a worker holds a connection, until the result is run. */
    default Sql.Action holdOpen() {
        return () -> {};
    }

    /** Checks that an embedded database's files are still in place. It is cheap enough for every operation. */
    default void checkFiles() throws SQLException {}

    /** Runs before a transaction's claim. It makes no round trip to a healthy server. */
    default void beforeClaim(Connection connection, boolean joined) throws SQLException {
        checkFiles();
    }

    /** Runs after a commit that Semel made, before the write is acknowledged. */
    default void afterCommit(Connection connection) throws SQLException {
        checkFiles();
    }

    /** Records that the store has stopped waiting for a commit, which may still succeed. */
    default void commitAbandoned() {}
}
