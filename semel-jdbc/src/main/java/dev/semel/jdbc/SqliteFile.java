package dev.semel.jdbc;

import java.nio.file.Path;
import javax.sql.DataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** Connections to a SQLite file. This is the only class that needs SQLite's driver. */
final class SqliteFile {
    private static final int BUSY_MILLIS = 5_000;
    private static final int CACHE_KIB = 32 * 1024;
    private static final int WAL_BYTES_KEPT = 64 << 20;

    private SqliteFile() {}

    static DataSource dataSource(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setBusyTimeout(BUSY_MILLIS);
        config.setCacheSize(-CACHE_KIB);
        config.setJournalSizeLimit(WAL_BYTES_KEPT);
        SQLiteDataSource dataSource = new SQLiteDataSource(config);
        // As a URI, so that a "?" or a ":memory:" in the name is only part of the name.
        dataSource.setUrl("jdbc:sqlite:" + file.toUri().toASCIIString());
        return dataSource;
    }
}
