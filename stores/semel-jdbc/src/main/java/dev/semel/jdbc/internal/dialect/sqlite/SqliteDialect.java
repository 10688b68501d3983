package dev.semel.jdbc.internal.dialect.sqlite;

import dev.semel.internal.VendorErrors;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.OnConflictWriter;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** SQLite. */
public final class SqliteDialect extends SqlDialect {
    private static final Pattern OUTAGE = Pattern.compile("\\[SQLITE_(BUSY|LOCKED|FULL|IOERR|READONLY)");

    private static final Map<String, String> FRAGMENTS = Map.of(
            "now", "CAST(round((julianday('now') - 2440587.5) * 86400000) AS INTEGER)",
            "begin", "BEGIN",
            "limit", "LIMIT %s",
            "varbinary", "BLOB",
            "skip locked", "",
            "size", "length(body)");

    private final @Nullable DataSource ownFile;

    public SqliteDialect() {
        this(null);
    }

    /** @param ownFile the connections to a file that the store has opened itself */
    SqliteDialect(@Nullable DataSource ownFile) {
        super("SQLite", "3.24", FRAGMENTS);
        this.ownFile = ownFile;
    }

    @Override
    public boolean isEmbedded() {
        return true;
    }

    @Override
    protected SqlFailure classify(SQLException e) {
        return switch (e.getErrorCode() & 0xff) {
            case 5, 6 -> SqlFailure.RACED; // BUSY, LOCKED
            case 13, 18 -> SqlFailure.NO_ROOM; // FULL, TOOBIG
            case 19 -> mentions(e, "UNIQUE") ? SqlFailure.RACED : SqlFailure.REFUSED; // CONSTRAINT
            case 1, 3, 8 -> SqlFailure.REFUSED; // ERROR, PERM, READONLY
            default -> SqlFailure.UNKNOWN;
        };
    }

    @Override
    public VendorErrors.@Nullable Meaning meaningOf(SQLException e) {
        String message = String.valueOf(e.getMessage());
        if (OUTAGE.matcher(message).lookingAt()) {
            return VendorErrors.Meaning.OUTAGE;
        }
        return message.startsWith("[SQLITE_CONSTRAINT") ? VendorErrors.Meaning.BAD_WRITE : null;
    }

    @Override
    public boolean reportsMissingTable(SQLException e) {
        return mentions(e, "no such table");
    }

    /** Connecting may switch the file to its write-ahead log, which needs the lock. */
    @Override
    public boolean reportsRaceToConnect(SQLException e) {
        return mentions(e, "SQLITE_BUSY");
    }

    /** SQLite's errors have no SQLSTATE, and many share one code. */
    static boolean mentions(SQLException e, String words) {
        return String.valueOf(e.getMessage()).contains(words);
    }

    @Override
    public Sql.Action limitLockWait(Connection connection, int millis) throws SQLException {
        int usual = pragma(connection, "busy_timeout");
        Sql.execute(connection, "PRAGMA busy_timeout = " + millis);
        return () -> Sql.execute(connection, "PRAGMA busy_timeout = " + usual);
    }

    static int pragma(Connection connection, String name) throws SQLException {
        return Sql.one(connection, "PRAGMA " + name, row -> row.getInt(1));
    }

    @Override
    public Durability durability(Tables tables, LossPolicy policy) {
        return new SqliteDurability(tables, policy);
    }

    @Override
    public BatchProtocol batchProtocol(Connection connection, Tables tables, Durability durability) {
        return new SqliteProtocol(tables, ownFile);
    }

    @Override
    public TransactionProtocol.Factory transactionProtocols(SqlTransactions store) {
        Semaphore queue = new Semaphore(1, true);
        return (connection, joined) -> new SqliteTransaction(store, connection, joined, queue);
    }

    /** Uses back quotes, because SQLite reads a misspelt name in double quotes as a string. */
    @Override
    public TableWriter tableWriter(Connection connection, List<Identifier> table) {
        return new OnConflictWriter(connection, this, table, "`", UnaryOperator.identity()) {
            @Override
            protected String lockingClause() {
                return ""; // The update before the query took the database's write lock.
            }
        };
    }

    @Override
    public OutboxSql outboxSql(Tables storeTables, BatchProtocol protocol) {
        return new OutboxSql(storeTables) {
            @Override
            public List<byte[]> leaseNamesLike(Connection connection, String pattern) throws SQLException {
                String select = tables.sql("SELECT name FROM {p}leases WHERE CAST(name AS TEXT) LIKE ?");
                return Sql.query(connection, select, row -> row.getBytes(1), pattern);
            }
        };
    }

    @Override
    public String storeTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}records (
                    id         BLOB    NOT NULL PRIMARY KEY,
                    stamp      INTEGER NOT NULL,
                    completed  INTEGER NOT NULL,
                    created_at INTEGER NOT NULL,
                    deadline   INTEGER NOT NULL,
                    header     BLOB    NOT NULL,
                    payload    BLOB    NOT NULL
                );
                CREATE INDEX IF NOT EXISTS {p}records_unfinished ON {p}records (deadline, id) WHERE completed = FALSE;
                CREATE INDEX IF NOT EXISTS {p}records_completed ON {p}records (deadline) WHERE completed = TRUE;
                {lease and counter tables};
                {history table};
                CREATE TABLE IF NOT EXISTS {p}version (version INTEGER NOT NULL PRIMARY KEY);
                INSERT INTO {p}version (version) VALUES (1) ON CONFLICT DO NOTHING;
                """;
    }

    @Override
    public String outboxTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}outbox (
                    seq        INTEGER PRIMARY KEY AUTOINCREMENT,
                    lane       INTEGER NOT NULL,
                    created_at INTEGER NOT NULL,
                    retry_at   INTEGER NOT NULL DEFAULT 0,
                    failures   INTEGER NOT NULL DEFAULT 0,
                    held       INTEGER NOT NULL DEFAULT 0,
                    rationed   INTEGER NOT NULL DEFAULT 0,
                    message_id BLOB    NOT NULL,
                    topic      TEXT    NOT NULL,
                    reason     BLOB,
                    body       BLOB    NOT NULL
                );
                CREATE INDEX IF NOT EXISTS {p}outbox_ready ON {p}outbox (seq) WHERE held = FALSE;
                CREATE INDEX IF NOT EXISTS {p}outbox_held ON {p}outbox (lane, seq) WHERE held = TRUE;
                CREATE TABLE IF NOT EXISTS {p}outbox_version (version INTEGER NOT NULL PRIMARY KEY);
                INSERT INTO {p}outbox_version (version) VALUES (1) ON CONFLICT DO NOTHING;
                """;
    }
}
