package dev.semel.jdbc.internal.durability;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.dialect.h2.H2Durability;
import dev.semel.jdbc.internal.dialect.mysql.MysqlDurability;
import dev.semel.jdbc.internal.dialect.postgresql.PostgresDurability;
import dev.semel.jdbc.internal.dialect.sqlite.SqliteDurability;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;

/**
 * Sees to it that what one store acknowledges is kept: the database syncs each commit, and is still the one that holds
 * the records. A check fails as {@link SqlFailure#WRONG_SERVER} if a new connection might pass it, else as {@link SqlFailure#UNFIT}.
 */
public interface Durability {

    static Durability of(Tables tables, LossPolicy policy) {
        return switch (tables.dialect()) {
            case SQLITE -> new SqliteDurability(tables, policy);
            case POSTGRESQL -> new PostgresDurability(tables, policy);
            case MYSQL, MARIADB -> new MysqlDurability(tables, policy);
            case H2 -> new H2Durability(policy);
        };
    }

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
    default BatchProtocol.Restore holdOpen() {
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
