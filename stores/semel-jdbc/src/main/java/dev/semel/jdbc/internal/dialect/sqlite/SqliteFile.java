package dev.semel.jdbc.internal.dialect.sqlite;

import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.sql.Sql;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;

/** Connections to a SQLite file. This is the only class that needs SQLite's driver. */
public final class SqliteFile {
    private static final int BUSY_MILLIS = 5_000;

    /** Small, because a larger cache makes commits slower, and the operating system caches the pages anyway. */
    private static final int CACHE_KIB = 2 * 1024;

    /**
     * For connections without a {@link SqliteCheckpointer}. Four times SQLite's default, so that a page that is
     * written often is copied out of the log less often. With many more, a checkpoint on a slow disk could hold up
     * the writer for as long as the store's timeout.
     */
    private static final int CHECKPOINT_PAGES = 4_000;

    private static final int WAL_BYTES_KEPT = 96 << 20;

    private SqliteFile() {}

    public static DataSource dataSource(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTransactionMode(SQLiteConfig.TransactionMode.IMMEDIATE);
        config.setBusyTimeout(BUSY_MILLIS);
        config.setCacheSize(-CACHE_KIB);
        config.setJournalSizeLimit(WAL_BYTES_KEPT);
        SQLiteDataSource dataSource = new Source(config);
        // As a URI, so that a "?" or a ":memory:" in the name is only part of the name.
        dataSource.setUrl("jdbc:sqlite:" + file.toUri().toASCIIString());
        return dataSource;
    }

    /** Returns the way to find the dialect of a store that has this data source to itself. */
    public static Sql.Work<SqlDialect> dialectOf(DataSource ownFile) {
        return connection -> {
            // Refuses a version that is too old.
            DialectRegistry.detect(connection);
            return new SqliteDialect(ownFile);
        };
    }

    /** Applies the one setting that the driver's configuration does not have in every version. */
    private static final class Source extends SQLiteDataSource {
        Source(SQLiteConfig config) {
            super(config);
        }

        @Override
        public Connection getConnection() throws SQLException {
            Connection connection = super.getConnection();
            try {
                Sql.execute(connection, "PRAGMA wal_autocheckpoint = " + CHECKPOINT_PAGES);
                return connection;
            } catch (SQLException e) {
                connection.close();
                throw e;
            }
        }
    }
}
