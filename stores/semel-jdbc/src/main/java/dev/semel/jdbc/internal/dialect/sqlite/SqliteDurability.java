package dev.semel.jdbc.internal.dialect.sqlite;

import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.durability.OpenFile;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** SQLite. Semel syncs its own commits whatever the connection's setting. An in-memory database is not checked. */
public final class SqliteDurability implements Durability {
    private static final int FULL = 2;
    private static final int EXTRA = 3;

    private final String probe;
    private final LossPolicy policy;
    private volatile @Nullable OpenFile file;
    private @Nullable OpenFile writeAheadLog;
    private volatile @Nullable String logName;
    private int connections;

    public SqliteDurability(Tables tables, LossPolicy policy) {
        this.probe = tables.sql("SELECT 1 FROM {p}records WHERE FALSE");
        this.policy = policy;
    }

    /**
     * Makes a connection's commits durable until the result is run. Both must happen outside any transaction. Without a
     * write-ahead log, FULL does not sync the deletion of the journal, which is the commit.
     */
    static Sql.Action syncCommits(Connection connection) throws SQLException {
        int usual = SqliteDialect.pragma(connection, "synchronous");
        int needed = journalMode(connection).equals("wal") ? FULL : EXTRA;
        if (usual >= needed) {
            return () -> {};
        }
        Sql.execute(connection, "PRAGMA synchronous = " + needed);
        return () -> Sql.execute(connection, "PRAGMA synchronous = " + usual);
    }

    private static String journalMode(Connection connection) throws SQLException {
        return Sql.one(connection, "PRAGMA journal_mode", row -> row.getString(1));
    }

    @Override
    public void checkServer(Connection connection) throws SQLException {
        String name = Sql.one(connection, "PRAGMA database_list", row -> row.getString("file"));
        if (file == null && !name.isEmpty()) {
            file = OpenFile.named(name);
        }
        checkFiles();
        String journal = journalMode(connection);
        if (file != null && (journal.equals("off") || journal.equals("memory"))) {
            policy.reportLoss("journal_mode is " + journal, "Set it to WAL");
        }
        logName = file != null && journal.equals("wal") ? name + "-wal" : null;
    }

    /** Each connection to {@code :memory:} has a database of its own, and only the first has the tables. */
    @Override
    public void checkTables(Connection connection) throws SQLException {
        Sql.execute(connection, probe);
    }

    /** The last connection to close deletes the log, so it is watched only while the store holds one. */
    @Override
    public synchronized Sql.Action holdOpen() {
        if (connections++ == 0 && logName != null && writeAheadLog == null) {
            writeAheadLog = OpenFile.named(logName);
        }
        return this::connectionReleased;
    }

    private synchronized void connectionReleased() {
        if (--connections == 0 && writeAheadLog != null && !writeAheadLog.isLost()) {
            writeAheadLog = null;
        }
    }

    @Override
    public synchronized void checkFiles() throws SQLException {
        if (file != null) {
            file.check();
        }
        if (writeAheadLog != null) {
            writeAheadLog.check();
        }
    }

    /** The setting cannot be changed inside a transaction. */
    @Override
    public void beforeClaim(Connection connection, boolean joined) throws SQLException {
        checkFiles();
        if (joined && file != null && SqliteDialect.pragma(connection, "synchronous") < FULL) {
            policy.reportLoss(
                    "the transaction to join has synchronous below FULL", "Set synchronous=FULL on the data source");
        }
    }
}
