package dev.semel.jdbc.internal.sql;

import static java.util.Map.entry;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;

/**
 * The part of a dialect that all statements need: the database's words for common things, and its error codes. The
 * defaults are those of standard SQL. {@code SqlDialect} adds the rest.
 */
public abstract class DatabaseTraits {
    /**
     * What each {@code {placeholder}} in a statement stands for, unless the dialect gives another text. In
     * {@code {placeholder:argument}}, the argument replaces {@code %s}.
     *
     * <p>Every dialect must also give {@code now}: the server's time in milliseconds since 1970, whatever the session's
     * time zone. It may give {@code begin}: a statement that opens a transaction in auto-commit mode.
     */
    private static final Map<String, String> STANDARD_FRAGMENTS = Map.ofEntries(
            entry("record", RecordRows.COLUMNS),
            entry("record, within a size", RecordRows.LIMITED_COLUMNS),
            entry("limit", "FETCH FIRST %s ROWS ONLY"),
            entry("skip locked", "FOR UPDATE SKIP LOCKED"),
            entry("listing order", "deadline, id"),
            // For the default tables.
            entry("blob", "BLOB"),
            entry("varbinary", "VARBINARY(%s)"),
            entry("table options", ""),
            entry("lease and counter tables", """
                    CREATE TABLE IF NOT EXISTS {p}leases (
                        name     {varbinary:255} NOT NULL PRIMARY KEY,
                        holder   BIGINT,
                        token    BIGINT NOT NULL,
                        mark     BIGINT NOT NULL,
                        deadline BIGINT NOT NULL
                    ){table options};
                    CREATE TABLE IF NOT EXISTS {p}counters (
                        name  {varbinary:255} NOT NULL PRIMARY KEY,
                        total BIGINT NOT NULL
                    ){table options}"""),
            // One statement, whose constraints make its indexes, so that the table is never half made.
            entry("history table", """
                    CREATE TABLE IF NOT EXISTS {p}history (
                        id         BIGINT NOT NULL PRIMARY KEY,
                        created_at BIGINT NOT NULL,
                        expires_at BIGINT NOT NULL,
                        record_id  {varbinary:271} NOT NULL,
                        payload    {varbinary:16384} NOT NULL,
                        UNIQUE (created_at, id),
                        UNIQUE (expires_at, id),
                        UNIQUE (record_id, created_at, id)
                    ){table options}"""),
            entry(
                    "insert version",
                    "INSERT INTO {p}%s (version)"
                            + " SELECT n FROM (VALUES (1)) one (n) WHERE NOT EXISTS (SELECT 1 FROM {p}%s)"),
            // For the outbox: a column's name, its length, two index hints, and the first held row before the row o.
            entry("body", "body"),
            entry("size", "octet_length({body})"),
            entry("by seq", ""),
            entry("by lane", ""),
            entry("held before", """
                    SELECT h.seq FROM {p}outbox h {by lane}
                    WHERE h.held = TRUE AND h.lane = o.lane AND h.seq < o.seq ORDER BY h.seq {limit:1}
                    """));

    final Map<String, String> fragments = new HashMap<>(STANDARD_FRAGMENTS);

    protected DatabaseTraits(Map<String, String> fragments) {
        this.fragments.putAll(fragments);
    }

    /** Returns whether the database usually runs inside the application's process. The default is false. */
    public boolean isEmbedded() {
        return false;
    }

    /** Returns what an error from the database means for the write that met it. */
    protected SqlFailure classify(SQLException e) {
        return switch (String.valueOf(e.getSQLState())) {
            case "23505", "40001" -> SqlFailure.RACED; // duplicate key, serialization failure
            case "HYT00" -> SqlFailure.BLOCKED; // lock timeout
            case "22001" -> SqlFailure.NO_ROOM; // value too long
            default -> SqlFailure.ofStandardState(e);
        };
    }

    /** Returns whether the error says that the database has rolled back the whole transaction. */
    public boolean reportsRollback(SQLException e) {
        return SqlFailure.hasState(e, "40");
    }

    /** Returns whether the error says that a primary or unique key already has the value. */
    public boolean reportsDuplicateKey(SQLException e) {
        return SqlFailure.hasState(e, "23505");
    }

    /** Returns whether the error says that a table does not exist. Standard SQL has only a class for that. */
    public boolean reportsMissingTable(SQLException e) {
        return SqlFailure.hasState(e, "42");
    }

    /** Returns whether the error says that a table or index exists. IF NOT EXISTS can fail so when two nodes race. */
    public boolean reportsExistingObject(SQLException e) {
        return SqlFailure.hasState(e, "42S01", "42S11", "42710");
    }

    /** Returns whether connecting failed only because another process was connecting. The default is false. */
    public boolean reportsRaceToConnect(SQLException e) {
        return false;
    }

    /** Shortens the session's wait for a lock, until the result is run. The default does nothing. */
    public Sql.Action limitLockWait(Connection connection, int millis) throws SQLException {
        return () -> {};
    }

    /** Tells the driver to avoid this connection's host, which is not the primary. The default does nothing. */
    protected void avoidHost(Connection connection) {}

    /** Runs the work in one transaction, on a connection in auto-commit mode. */
    public final <T> T inTransaction(Connection connection, Sql.Work<T> work) throws SQLException {
        String begin = fragments.get("begin");
        return begin == null ? Sql.inJdbcTransaction(connection, work) : Sql.inTransaction(connection, begin, work);
    }
}
