package dev.semel.bench.keys;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Report;
import dev.semel.bench.Samples;
import dev.semel.bench.Settings;
import dev.semel.id.Snowflake;
import dev.semel.id.Uuids;
import dev.semel.testing.PrivateServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/**
 * Fills three tables that differ only in their primary key, in turns, on a private server with a small buffer. The time
 * limit ends the filling between rounds, so the tables always have the same number of rows.
 */
public final class PrimaryKeys implements Benchmark {

    private static final int ROUNDS = 60;
    private static final long ROWS_STEP = (long) ROUNDS * KeyedTable.ROWS_PER_COMMIT;
    private static final double MIB = 1 << 20;

    private static final Option ROWS = new Option("rows", 3_000_000, ROWS_STEP, 300_000_000);
    private static final Option BUFFER_MIB = new Option("buffer-mib", 32, 8, 65_536);
    private static final Option SECONDS = new Option("seconds", 150, 1, 7_200);

    @Override
    public String name() {
        return "primary-keys";
    }

    @Override
    public String description() {
        return "insert rate and index size by kind of key; rows are for each table, seconds for each database";
    }

    @Override
    public List<Option> options() {
        return List.of(ROWS, BUFFER_MIB, SECONDS);
    }

    @Override
    public Report run(Settings settings) throws SQLException {
        int commitsPerRound = (int) (ROWS.in(settings) / ROWS_STEP);
        Duration limit = Duration.ofSeconds(SECONDS.in(settings));
        Report report = new Report(
                "Database", "Key", "Rows a second", "p99 commit, ms", "Primary key, MiB", "Rate against UUIDv4");
        for (DatabaseKind database : DatabaseKind.values()) {
            try (PrivateServer server = database.start(BUFFER_MIB.in(settings));
                    Connection connection = server.endpoint().connect();
                    Snowflake snowflake = Snowflake.fixedWorker(0, 0).build()) {
                KeyedTable random =
                        new KeyedTable(connection, "UUIDv4", database.uuidType, () -> database.parameter(Uuids.v4()));
                List<KeyedTable> tables = List.of(
                        new KeyedTable(connection, "UUIDv7", database.uuidType, () -> database.parameter(Uuids.v7())),
                        new KeyedTable(connection, "Snowflake", "BIGINT", snowflake::next),
                        random);
                long rows = fill(database, tables, commitsPerRound, limit);
                for (KeyedTable table : tables) {
                    addRow(report, database, table, random, database.primaryKeyBytes(connection, table.name()));
                }
                addMethod(report, database, connection, rows);
            }
        }
        report.note(format(
                "One connection, %d rows with %d bytes of payload in each durable commit, %d cores.",
                KeyedTable.ROWS_PER_COMMIT,
                KeyedTable.PAYLOAD_BYTES,
                Runtime.getRuntime().availableProcessors()));
        report.note("MySQL keeps the rows in the primary key, so its size there is the whole table's.");
        report.note("Rates are the median, lowest and highest round in the last quarter of the rounds.");
        return report;
    }

    /** Returns the rows in each table. */
    private static long fill(DatabaseKind database, List<KeyedTable> tables, int commitsPerRound, Duration limit)
            throws SQLException {
        long start = System.nanoTime();
        long rows = 0;
        for (int round = 0; round < ROUNDS && System.nanoTime() - start < limit.toNanos(); round++) {
            // Two tables swap places each round, so that both follow the third, and meet its dirty pages, equally
            // often.
            for (int turn : round % 2 == 0 ? new int[] {0, 1, 2} : new int[] {1, 0, 2}) {
                tables.get(turn).insertRound(commitsPerRound);
            }
            rows += (long) commitsPerRound * KeyedTable.ROWS_PER_COMMIT;
            if (round % 10 == 9) {
                System.err.println(format("%s: %,d rows in each table", database.label, rows));
            }
        }
        return rows;
    }

    private static void addRow(Report report, DatabaseKind database, KeyedTable table, KeyedTable random, long bytes) {
        Samples rate = table.rowsPerSecond();
        report.row(
                List.of(
                        database.label,
                        table.label(),
                        rate.withSpread(),
                        format("%.1f", table.millisPerCommit().percentile(99)),
                        format("%.0f", bytes / MIB)),
                rate.median() / random.rowsPerSecond().median());
        report.figure(prefix(database) + table.name() + ".rowsPerSecond", rate.median());
        report.figure(prefix(database) + table.name() + ".primaryKeyBytes", (double) bytes);
    }

    private static void addMethod(Report report, DatabaseKind database, Connection connection, long rows)
            throws SQLException {
        report.note(format(
                "%s %d.%d: %,d rows in each table, a buffer of %.0f MiB.",
                database.label,
                connection.getMetaData().getDatabaseMajorVersion(),
                connection.getMetaData().getDatabaseMinorVersion(),
                rows,
                database.bufferBytes(connection) / MIB));
        report.figure(prefix(database) + "rows", (double) rows);
    }

    private static String prefix(DatabaseKind database) {
        return database.label.toLowerCase(Locale.ROOT) + ".";
    }

    @SuppressWarnings("AnnotateFormatMethod") // The annotation would be this module's only use of its library.
    private static String format(String pattern, Object... values) {
        return String.format(Locale.ROOT, pattern, values);
    }
}
