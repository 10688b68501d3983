package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;

/**
 * How a MySQL or MariaDB server waits for locks, and how a transaction can limit that wait.
 *
 * @param prefix on MariaDB, limits a statement's wait for a lock, and stops it from rolling everything back when it
 *     meets a row newer than the snapshot
 * @param waitSeconds a lock timeout that is well below the store's timeout
 * @param rollsBackOnTimeout whether a lock timeout rolls the whole transaction back
 */
record MysqlLockWaits(MysqlCapabilities capabilities, String prefix, long waitSeconds, boolean rollsBackOnTimeout) {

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

    /** Returns whether the transaction continues after a failed NOWAIT. MariaDB treats that as a lock timeout. */
    boolean survivesNowait() {
        return !capabilities.mariadb() || !rollsBackOnTimeout;
    }

    /** Returns the clause for a shared lock that NOWAIT or SKIP LOCKED may follow. */
    String shareMode() {
        return capabilities.mariadb() ? "LOCK IN SHARE MODE" : "FOR SHARE";
    }

    /**
     * MySQL can limit a wait only for the whole session. That does not help if the timeout ends the caller's
     * transaction.
     */
    boolean needsSessionWait(boolean joined) {
        return !capabilities.mariadb() && !(joined && rollsBackOnTimeout);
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
