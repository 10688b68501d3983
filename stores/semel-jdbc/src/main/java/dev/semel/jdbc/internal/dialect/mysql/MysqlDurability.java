package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.durability.AbandonedCommits;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** MySQL and MariaDB. A session cannot make its own commits durable, so the server's settings must. */
public final class MysqlDurability implements Durability {
    private static final String FLUSH = "innodb_flush_log_at_trx_commit";
    private static final List<String> READ_ONLY =
            List.of("read_only", "innodb_read_only", "transaction_read_only", "tx_read_only");

    private static final String SETTINGS = """
            SHOW VARIABLES WHERE variable_name IN (
                'read_only', 'innodb_read_only', 'transaction_read_only', 'tx_read_only', 'server_uuid', 'server_id',
                'hostname', 'port', 'innodb_flush_log_at_trx_commit', 'innodb_flush_method', 'log_bin', 'sync_binlog')
            """;

    private static final String REDO_LOG = "SHOW GLOBAL STATUS WHERE variable_name = 'Innodb_redo_log_enabled'";

    private static final String OTHER_ENGINES = """
            SELECT table_name, engine FROM information_schema.tables
            WHERE table_schema = database() AND engine <> 'InnoDB'
              AND table_name IN ('{p}records', '{p}slots', '{p}leases', '{p}counters', '{p}history')
            """;

    /** The server counts whole seconds. */
    private static final String WAITING = """
            SELECT count(*) FROM information_schema.processlist
            WHERE state LIKE 'Waiting for semi-sync ACK%' AND time >= floor(? / 1000)
            """;

    /**
     * After a failed check, transactions also check their connections, for longer than the store takes to check again.
     */
    private static final long RECHECK_NANOS = TimeUnit.SECONDS.toNanos(30);

    private final Tables tables;
    private final LossPolicy policy;
    private final MysqlGeneration generation;
    private final AbandonedCommits abandoned = new AbandonedCommits(WAITING);
    private volatile long recheckUntil = System.nanoTime();

    public MysqlDurability(Tables tables, LossPolicy policy) {
        this.tables = tables;
        this.policy = policy;
        this.generation = new MysqlGeneration(tables);
    }

    @Override
    public void checkServer(Connection connection) throws SQLException {
        try {
            List<String> identity = checkSettings(connection);
            abandoned.checkNoneWaits(connection);
            generation.check(connection, identity);
        } catch (SQLException e) {
            if (SqlFailure.isFailedCheck(e)) {
                recheckUntil = System.nanoTime() + RECHECK_NANOS;
            }
            throw e;
        }
    }

    /** Checks the settings, and returns the values that identify this server. */
    private List<String> checkSettings(Connection connection) throws SQLException {
        Map<String, String> settings = show(connection, SETTINGS);
        for (String name : READ_ONLY) {
            if (!settings.getOrDefault(name, "OFF").equals("OFF")) {
                throw SqlFailure.WRONG_SERVER.exception(
                        "the server is read-only (" + name + " is on). Connect to the primary");
            }
        }
        checkSyncing(settings);
        if (!MysqlDialect.isMariadb(tables.dialect())
                && show(connection, REDO_LOG).containsValue("OFF")) {
            policy.reportLoss("the redo log is disabled", "Run ALTER INSTANCE ENABLE INNODB REDO_LOG");
        }
        return Stream.of("server_uuid", "server_id", "hostname", "port")
                .map(name -> settings.getOrDefault(name, ""))
                .toList();
    }

    private void checkSyncing(Map<String, String> settings) throws SQLException {
        String flush = settings.get(FLUSH);
        // With 3, which only MariaDB has, InnoDB syncs the commit itself and does not rely on the binary log.
        if (flush != null && !flush.equals("1") && !flush.equals("3")) {
            policy.reportLoss(FLUSH + " is " + flush, "Set it to 1");
        }
        String method = settings.getOrDefault("innodb_flush_method", "");
        if (method.equals("nosync") || method.equals("littlesync")) {
            policy.reportLoss("innodb_flush_method is " + method, "Set it to fsync or O_DIRECT");
        }
        if (!"OFF".equals(settings.get("log_bin")) && !"3".equals(flush)) {
            String sync = settings.get("sync_binlog");
            if (sync == null) {
                policy.reportUnverified("sync_binlog");
            } else if (!sync.equals("1")) {
                policy.reportLoss("there is a binary log and sync_binlog is " + sync, "Set it to 1");
            }
        }
        if (flush == null) {
            policy.reportUnverified(FLUSH);
        }
    }

    /** Returns the variables that the server shows, which is none if it refuses the query. */
    private static Map<String, String> show(Connection connection, String query) throws SQLException {
        Map<String, String> values = new HashMap<>();
        try {
            Sql.query(connection, query, row -> values.put(row.getString(1), String.valueOf(row.getString(2))) == null);
        } catch (SQLException e) {
            if (!SqlFailure.isServerError(e) || SqlFailure.hasState(e, "70")) { // 70: the query was killed
                throw e;
            }
        }
        return values;
    }

    /** No setting of Semel's allows other engines, because they have no transactions or no row locks. */
    @Override
    public void checkTables(Connection connection) throws SQLException {
        Optional<String> finding = Sql.first(
                connection,
                tables.sql(OTHER_ENGINES),
                row ->
                        "%1$s is a %2$s table, which can lose records and cannot lock them. Run ALTER TABLE %1$s ENGINE = InnoDB"
                                .formatted(row.getString(1), row.getString(2)));
        if (finding.isPresent()) {
            throw SqlFailure.NOT_DURABLE.exception(finding.get());
        }
    }

    @Override
    public void beforeClaim(Connection connection, boolean joined) throws SQLException {
        if (recheckUntil - System.nanoTime() > 0) {
            generation.checkIsCurrent(checkSettings(connection));
        } else {
            generation.checkHasCaughtUp(connection, this::checkSettings);
        }
        if (!joined) {
            abandoned.checkNoneWaits(connection);
        }
    }

    @Override
    public void commitAbandoned() {
        abandoned.add();
    }
}
