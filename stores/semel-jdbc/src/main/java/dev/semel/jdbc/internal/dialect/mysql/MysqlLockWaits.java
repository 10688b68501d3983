package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * What a transaction must know of a MySQL or MariaDB server.
 *
 * @param prefix on MariaDB, bounds a statement's wait for a lock, and keeps it from rolling everything back when it
 *     meets a row newer than the snapshot
 * @param waitSeconds a wait for a lock that ends well before the store's time-out
 * @param rollsBackOnTimeout whether the end of such a wait takes the whole transaction with it
 */
record MysqlLockWaits(MysqlCapabilities link, String prefix, long waitSeconds, boolean rollsBackOnTimeout) {

    static MysqlLockWaits probe(Connection connection, boolean mariadb, Duration timeout) throws SQLException {
        List<String> variables = Sql.query(connection, """
                SHOW VARIABLES WHERE variable_name = 'innodb_snapshot_isolation'
                    OR (variable_name = 'innodb_rollback_on_timeout' AND value = 'ON')
                """, row -> row.getString(1));
        long waitSeconds = Math.max(1, timeout.toSeconds() / 3);
        String settings = "innodb_lock_wait_timeout = " + waitSeconds
                + (variables.contains("innodb_snapshot_isolation") ? ", innodb_snapshot_isolation = OFF" : "");
        return new MysqlLockWaits(
                MysqlCapabilities.probe(connection, mariadb),
                mariadb ? "SET STATEMENT " + settings + " FOR " : "",
                waitSeconds,
                variables.contains("innodb_rollback_on_timeout"));
    }

    /** Whether a refused NOWAIT leaves the transaction alone. MariaDB treats it as a wait that ended. */
    boolean survivesNowait() {
        return !link.mariadb() || !rollsBackOnTimeout;
    }

    /** The clause for a shared lock that NOWAIT or SKIP LOCKED may follow. */
    String shareMode() {
        return link.mariadb() ? "LOCK IN SHARE MODE" : "FOR SHARE";
    }

    /** MySQL can bound a wait only for the session. That is no help to a caller whose transaction would end with it. */
    boolean needsSessionWait(boolean joined) {
        return !link.mariadb() && !(joined && rollsBackOnTimeout);
    }

    void shortenWait(Connection connection) throws SQLException {
        Sql.execute(
                connection,
                "SET @semel_claim_wait = @@session.innodb_lock_wait_timeout, SESSION innodb_lock_wait_timeout = "
                        + waitSeconds);
    }

    static void restoreWait(Connection connection) throws SQLException {
        Sql.execute(connection, "SET SESSION innodb_lock_wait_timeout = @semel_claim_wait, @semel_claim_wait = NULL");
    }
}
