package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.internal.VendorErrors;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.dialect.UnsupportedProducts;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import dev.semel.store.RecordId;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** MySQL, and what MariaDB has in common with it. */
public class MysqlDialect extends SqlDialect {
    /** The number of rows in the {@code slots} table. */
    private static final int SLOTS = 1 << 16;

    /** More rows than any of Semel's queries returns. */
    private static final long ENOUGH_ROWS = 1_000_000;

    /** Disk full, too many connections, table full, lock timeout, and two codes for read-only. */
    private static final Set<Integer> OUTAGES = Set.of(1021, 1040, 1114, 1205, 1290, 1836);

    private static final Map<String, String> FRAGMENTS = Map.of(
            "now",
            "(TIMESTAMPDIFF(MICROSECOND, '1970-01-01', UTC_TIMESTAMP(3)) DIV 1000)",
            "begin",
            "BEGIN",
            "limit",
            "LIMIT %s",
            "table options",
            " ENGINE = InnoDB",
            "by seq",
            "FORCE INDEX (by_seq)",
            "by lane",
            "FORCE INDEX (by_lane)",
            // MariaDB's Oracle mode reserves this word.
            "body",
            "`body`");

    public MysqlDialect() {
        this("MySQL", "8.0");
    }

    MysqlDialect(String product, String minVersion) {
        super(product, minVersion, FRAGMENTS);
    }

    static boolean isMariadb(DatabaseTraits dialect) {
        return dialect instanceof MariadbDialect;
    }

    /** Returns the row of the {@code slots} table that serves as the record's {@linkplain Tables#lockKey lock}. */
    public static int slot(Tables tables, RecordId id) {
        return Math.floorMod(tables.lockKey(id), SLOTS);
    }

    /** MySQL's driver calls every server MySQL, but MariaDB's version names it. */
    @Override
    protected @Nullable String recognize(String product, String version) {
        return version.contains("MariaDB") ? null : super.recognize(product, version);
    }

    @Override
    protected SqlFailure classify(SQLException e) {
        return switch (e.getErrorCode()) {
            case 1020, 1062, 1213 -> SqlFailure.RACED; // changed since the snapshot, duplicate key, deadlock
            case 1205 -> SqlFailure.BLOCKED; // lock timeout
            case 1114, 1118, 1153, 1301 -> SqlFailure.NO_ROOM; // table full, row too large, max_allowed_packet twice
            case 1290, 1836 -> SqlFailure.WRONG_SERVER; // read-only
            case 1665, 3819 -> SqlFailure.REFUSED; // binlog_format, check constraint
            default -> SqlFailure.ofStandardState(e);
        };
    }

    @Override
    public VendorErrors.@Nullable Meaning meaningOf(SQLException e) {
        if (SqlFailure.hasState(e, "HY000") && OUTAGES.contains(e.getErrorCode())) {
            return VendorErrors.Meaning.OUTAGE;
        }
        return SqlFailure.hasState(e, "42S02", "S1000") ? VendorErrors.Meaning.UNCLEAR : null; // no table, general
    }

    @Override
    public boolean reportsRollback(SQLException e) {
        return super.reportsRollback(e) || e.getErrorCode() == 1020; // changed since the snapshot, on MariaDB
    }

    @Override
    public boolean reportsMissingTable(SQLException e) {
        return SqlFailure.hasState(e, "42S02");
    }

    @Override
    public boolean reportsDuplicateKey(SQLException e) {
        return e.getErrorCode() == 1062;
    }

    @Override
    public void checkConnection(Connection connection) throws SQLException {
        UnsupportedProducts.refuse(Sql.one(
                connection, "SELECT @@version, @@version_comment", row -> row.getString(1) + " " + row.getString(2)));
        // MySQL judges an update by the table that it changes, which Semel always reaches by a key.
        if (isMariadb(this) && isTrue(connection, "@@sql_safe_updates")) {
            throw new SQLException("sql_safe_updates is on, and MariaDB would refuse Semel's batches and purges. Add"
                    + " sessionVariables=sql_safe_updates=0 to the URL");
        }
        if (isTrue(connection, "@@sql_select_limit < " + ENOUGH_ROWS)) {
            throw new SQLException("sql_select_limit would cut Semel's reads short. Take maxRows out of the URL, or add"
                    + " sessionVariables=sql_select_limit=DEFAULT to it and unset the server's");
        }
    }

    private static boolean isTrue(Connection connection, String condition) throws SQLException {
        return Sql.one(connection, "SELECT " + condition + " LIMIT 1", row -> row.getBoolean(1));
    }

    @Override
    public Durability durability(Tables tables, LossPolicy policy) {
        return new MysqlDurability(tables, policy);
    }

    @Override
    public BatchProtocol batchProtocol(Connection connection, Tables tables, Durability durability)
            throws SQLException {
        return new MysqlProtocol(tables, MysqlCapabilities.probe(connection, isMariadb(this)));
    }

    @Override
    public TransactionProtocol.Factory transactionProtocols(SqlTransactions store) {
        return new MysqlTransactions(store);
    }

    @Override
    public TableWriter tableWriter(Connection connection, List<Identifier> table) {
        return new MysqlTableWriter(connection, this, table);
    }

    @Override
    public OutboxSql outboxSql(Tables tables, BatchProtocol protocol) {
        return new MysqlOutboxSql(tables);
    }

    /** A script that empties every table also removes the slots, and a key without its slot could never be claimed. */
    @Override
    public boolean lacksInitialRows(Connection connection, Tables tables) throws SQLException {
        return Sql.one(connection, tables.sql("SELECT count(*) FROM {p}slots"), row -> row.getInt(1)) < SLOTS;
    }

    @Override
    public String storeTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}records (
                    id         VARBINARY(271)  NOT NULL PRIMARY KEY,
                    stamp      BIGINT          NOT NULL,
                    completed  BOOLEAN         NOT NULL,
                    created_at BIGINT          NOT NULL,
                    deadline   BIGINT          NOT NULL,
                    header     VARBINARY(4096) NOT NULL,
                    payload    LONGBLOB        NOT NULL,
                    INDEX by_deadline (completed, deadline)
                ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
                CREATE TABLE IF NOT EXISTS {p}slots (slot SMALLINT UNSIGNED NOT NULL PRIMARY KEY) ENGINE = InnoDB;
                INSERT IGNORE INTO {p}slots (slot)
                WITH RECURSIVE byte (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM byte WHERE n < 255)
                SELECT high.n * 256 + low.n FROM byte high CROSS JOIN byte low
                WHERE (SELECT COUNT(*) FROM {p}slots) < 65536
                ORDER BY 1;
                {lease and counter tables};
                {history table};
                CREATE TABLE IF NOT EXISTS {p}version (version INTEGER NOT NULL PRIMARY KEY) ENGINE = InnoDB;
                INSERT IGNORE INTO {p}version (version) VALUES (1);
                """;
    }

    @Override
    public String outboxTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}outbox (
                    seq        BIGINT          NOT NULL AUTO_INCREMENT PRIMARY KEY,
                    lane       BIGINT          NOT NULL,
                    created_at BIGINT          NOT NULL,
                    retry_at   BIGINT          NOT NULL DEFAULT 0,
                    failures   INTEGER         NOT NULL DEFAULT 0,
                    held       BOOLEAN         NOT NULL DEFAULT FALSE,
                    rationed   BOOLEAN         NOT NULL DEFAULT FALSE,
                    message_id VARBINARY(255)  NOT NULL,
                    topic      VARCHAR(255)    NOT NULL,
                    reason     VARBINARY(2000),
                    {body}     LONGBLOB        NOT NULL,
                    INDEX by_seq (held, seq),
                    INDEX by_lane (held, lane, seq)
                ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
                CREATE TABLE IF NOT EXISTS {p}outbox_version (version INTEGER NOT NULL PRIMARY KEY) ENGINE = InnoDB;
                INSERT IGNORE INTO {p}outbox_version (version) VALUES (1);
                """;
    }
}
