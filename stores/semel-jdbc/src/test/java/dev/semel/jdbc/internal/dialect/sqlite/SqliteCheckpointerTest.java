package dev.semel.jdbc.internal.dialect.sqlite;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.sql.Sql;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.sqlite.SQLiteDataSource;

class SqliteCheckpointerTest {
    private static final int START = 50;
    private static final int MAX = 400;

    /** More pages than one write adds to the log. */
    private static final int ONE_WRITE = 20;

    private final long seed = Long.getLong("seed", System.nanoTime());
    private final Random random = new Random(seed);

    @TempDir
    Path directory;

    private DataSource file;
    private Connection writer;
    private int written;

    @BeforeEach
    void open() throws SQLException {
        file = SqliteFile.dataSource(directory.resolve("semel.db"));
        writer = file.getConnection();
        Sql.execute(writer, "CREATE TABLE rows (id INTEGER NOT NULL UNIQUE, content BLOB)");
    }

    @AfterEach
    void close() throws SQLException {
        writer.close();
    }

    private void write(SqliteCheckpointer checkpointer) throws SQLException {
        checkpointer.beforeWrite();
        Sql.update(writer, "INSERT INTO rows VALUES (?, randomblob(?))", random.nextLong(), random.nextInt(20_000));
        written++;
    }

    private int logPages() throws SQLException {
        return Sql.one(writer, "PRAGMA wal_checkpoint(NOOP)", row -> row.getInt(2));
    }

    private int copiedPages() throws SQLException {
        return Sql.one(writer, "PRAGMA wal_checkpoint(NOOP)", row -> row.getInt(3));
    }

    /** Returns the file's data source, whose connections come only after the action. */
    private DataSource after(Sql.Action action) {
        return new SQLiteDataSource() {
            @Override
            public Connection getConnection() throws SQLException {
                action.run();
                return file.getConnection();
            }
        };
    }

    @Test
    void writesGoOnDuringAPassAndTheLogStartsAgainAfterIt() throws SQLException {
        CompletableFuture<Boolean> mayCopy = new CompletableFuture<>();
        SqliteCheckpointer checkpointer = new SqliteCheckpointer(writer, after(mayCopy::join), START, MAX);
        while (logPages() < 3 * START) {
            write(checkpointer);
        }
        assertThat(copiedPages()).isZero();

        mayCopy.complete(true);
        Writes.eventually().until(() -> copiedPages() == logPages());
        write(checkpointer);

        assertThat(logPages()).isLessThan(ONE_WRITE);
        checkpointer.close();
    }

    @Test
    void theWriterCopiesTheLogItselfIfEveryPassFails() throws SQLException {
        DataSource failing = after(() -> {
            throw new SQLException("Too many open files");
        });
        SqliteCheckpointer checkpointer = new SqliteCheckpointer(writer, failing, START, MAX);
        for (int i = 0; i < MAX; i++) {
            write(checkpointer);
            assertThat(logPages()).as("seed %d", seed).isLessThan(MAX + ONE_WRITE);
        }
        checkpointer.close();
    }

    @Test
    void everyCommitSurvivesThePassesAndNoConnectionIsLeftOpen() throws SQLException, IOException {
        SqliteCheckpointer checkpointer = new SqliteCheckpointer(writer, file, START, MAX);
        for (int i = 0; i < 1_000; i++) {
            write(checkpointer);
            assertThat(logPages()).as("seed %d", seed).isLessThan(MAX + ONE_WRITE);
        }
        checkpointer.close();
        writer.close();

        // The last connection to close deletes the log.
        assertThat(Files.exists(directory.resolve("semel.db-wal"))).isFalse();
        try (Connection reader = file.getConnection()) {
            String integrity = Sql.one(reader, "PRAGMA integrity_check", row -> row.getString(1));
            int rows = Sql.one(reader, "SELECT count(*) FROM rows", row -> row.getInt(1));
            assertThat(integrity).as("seed %d", seed).isEqualTo("ok");
            assertThat(rows).as("seed %d", seed).isEqualTo(written);
        }
    }

    @ParameterizedTest
    @CsvSource({"3.24.0, false", "3.9.9, false", "3.51.2, false", "3.51.3, true", "3.100.0, true", "4.0.0, true"})
    void onlyAVersionThatCanCheckpointBesideACommitDoesSo(String version, boolean safe) {
        assertThat(SqliteCheckpointer.isSafeIn(version)).isEqualTo(safe);
    }
}
