package dev.semel.jdbc.internal.durability;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Sees to it that what one store acknowledges is kept: the database syncs each commit, and is still the one that holds
 * the records. A check fails as {@link SqlFailure#WRONG_SERVER} if a new connection might pass it, else as {@link SqlFailure#NOT_DURABLE}.
 */
public interface Durability {

    /** The checks that need no tables. */
    void checkServer(Connection connection) throws SQLException;

    /** The checks that follow those, once the tables exist. */
    default void checkTables(Connection connection) throws SQLException {}

    /** Checks a connection in auto-commit mode before the store works through it. */
    default void check(Connection connection) throws SQLException {
        checkServer(connection);
        checkTables(connection);
    }

    /** Hears that a lane holds a connection, until the result is run. */
    default Sql.Action holdOpen() {
        return () -> {};
    }

    /** Checks that an embedded database's files are still in place. It is cheap enough for every operation. */
    default void checkFiles() throws SQLException {}

    /** Precedes a transaction's claim. It makes no round trip to a healthy server. */
    default void beforeClaim(Connection connection, boolean joined) throws SQLException {
        checkFiles();
    }

    /** Follows a commit of Semel's own, and precedes its acknowledgement. */
    default void afterCommit(Connection connection) throws SQLException {
        checkFiles();
    }

    /** Hears that the store has stopped waiting for a commit, which the server may still be making. */
    default void commitAbandoned() {}
}
