package dev.semel.jdbc.internal.dialect.sqlite;

import dev.semel.internal.DaemonThreads;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Copies the write-ahead log into the database file on another connection, while the writer goes on. SQLite would do
 * that inside a commit, and every call would wait for it. Commits are synced as ever, and SQLite alone decides when the
 * log may be overwritten.
 *
 * <p>SQLite syncs the file, and starts the log again, only after a pass that no commit has overtaken. So the first
 * passes copy the bulk, and for each later one the writer pauses briefly: long enough for the copying, but not for a
 * long sync. The passes get shorter, until one ends within its pause.
 *
 * <p>Only the writer's thread calls it.
 */
final class SqliteCheckpointer {
    /** The log's length at which copying starts. The longer it is, the more writes of one page are copied as one. */
    static final int START_PAGES = 16_000;

    /** At this length the writer waits for the running pass, and its next commit copies the rest. */
    static final int MAX_PAGES = 24_000;

    private static final Logger log = LoggerFactory.getLogger(SqliteCheckpointer.class);

    /** Before this version, a checkpoint beside another connection's commit could corrupt the file. */
    private static final int[] MIN_VERSION = {3, 51, 3};

    private static final int BULK_PASSES = 2;
    private static final int MAX_PAUSE_DOUBLINGS = 7;

    private final Connection writer;
    private final DataSource file;
    private final int startPages;
    private final int maxPages;
    private final int usualMaxPages;
    private final ExecutorService thread =
            Executors.newSingleThreadExecutor(DaemonThreads.named("semel-jdbc-checkpoint"));
    private CompletableFuture<Void> pass = CompletableFuture.completedFuture(null);
    private int passes;

    /** Opened by the first pass. */
    private @Nullable Connection copier;

    SqliteCheckpointer(Connection writer, DataSource file, int startPages, int maxPages) throws SQLException {
        this.writer = writer;
        this.file = file;
        this.startPages = startPages;
        this.maxPages = maxPages;
        this.usualMaxPages = SqliteDialect.pragma(writer, "wal_autocheckpoint");
        Sql.execute(writer, "PRAGMA wal_autocheckpoint = " + maxPages);
    }

    static boolean isSafeIn(String sqliteVersion) {
        int[] version = Stream.of(sqliteVersion.split("\\.", -1))
                .mapToInt(Integer::parseInt)
                .toArray();
        return Arrays.compare(version, MIN_VERSION) >= 0;
    }

    /** Starts a pass if one is due. Call it outside any transaction. */
    void beforeWrite() throws SQLException {
        // A log that is wholly copied is as good as empty, since the next write starts it again.
        int pages = Sql.one(
                writer, "PRAGMA wal_checkpoint(NOOP)", row -> row.getInt(2) == row.getInt(3) ? 0 : row.getInt(2));
        if (pages < startPages) {
            passes = 0;
        } else if (pages >= maxPages) {
            pass.join();
        } else if (pass.isDone()) {
            pass = CompletableFuture.runAsync(this::copy, thread);
            if (++passes > BULK_PASSES) {
                long pauseMillis = 1L << Math.min(passes - BULK_PASSES, MAX_PAUSE_DOUBLINGS);
                pass.copy()
                        .completeOnTimeout(null, pauseMillis, TimeUnit.MILLISECONDS)
                        .join();
            }
        }
    }

    /** A failure loses nothing, because the log is kept until it has been copied. */
    private void copy() {
        try {
            if (copier == null) {
                copier = file.getConnection();
            }
            Sql.execute(copier, "PRAGMA wal_checkpoint(PASSIVE)");
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not copy the write-ahead log", e);
        }
    }

    /** Waits for the running pass, and leaves checkpoints to the writer again. */
    void close() throws SQLException {
        thread.shutdown();
        pass.join();
        if (copier != null) {
            copier.close();
        }
        Sql.execute(writer, "PRAGMA wal_autocheckpoint = " + usualMaxPages);
    }
}
