package dev.semel.jdbc;

import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;

/** SQLite has one writer at a time, so everything between {@code BEGIN IMMEDIATE} and the commit is atomic. */
final class SqliteProtocol extends EmbeddedProtocol {
    /** Short, since the lane tries again, and SQLite polls for the lock less often the longer it has waited. */
    private static final int BUSY_MILLIS = 50;

    private static final int SYNCHRONOUS_FULL = 2;

    private final String claim;
    private final String purge;

    SqliteProtocol(Tables tables) {
        super(tables, "BEGIN IMMEDIATE");
        claim = tables.sql("""
                INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
                VALUES (?, ?, FALSE, {now}, {now} + ?, ?, ?)
                ON CONFLICT (id) DO UPDATE
                SET stamp = excluded.stamp, completed = FALSE, created_at = excluded.created_at,
                    deadline = excluded.deadline, header = excluded.header, payload = excluded.payload
                WHERE completed AND deadline <= excluded.created_at
                """);
        purge = tables.sql("""
                DELETE FROM {p}records WHERE rowid IN (
                    SELECT rowid FROM {p}records WHERE completed = TRUE AND deadline <= {now} LIMIT ?)
                """);
    }

    @Override
    public Restore prepare(Connection connection) throws SQLException {
        int synchronous = pragma(connection, "synchronous");
        int busyTimeout = pragma(connection, "busy_timeout");
        configure(connection, Math.max(synchronous, SYNCHRONOUS_FULL), BUSY_MILLIS);
        return () -> configure(connection, synchronous, busyTimeout);
    }

    private static int pragma(Connection connection, String name) throws SQLException {
        return Sql.query(connection, "PRAGMA " + name, row -> row.getInt(1)).get(0);
    }

    private static void configure(Connection connection, int synchronous, int busyTimeout) throws SQLException {
        Sql.execute(connection, "PRAGMA synchronous = " + synchronous);
        Sql.execute(connection, "PRAGMA busy_timeout = " + busyTimeout);
    }

    @Override
    boolean claim(Statements statements, Write write) throws SQLException {
        return statements.changes(
                claim, write.id().bytes(), write.stamp(), Rows.term(write), write.header(), write.payload());
    }

    /** The transaction already has the whole database. */
    @Override
    boolean tryLock(Statements statements, RecordId id) {
        return true;
    }

    @Override
    public int purge(Connection connection, int limit) throws SQLException {
        return Sql.update(connection, purge, limit);
    }
}
