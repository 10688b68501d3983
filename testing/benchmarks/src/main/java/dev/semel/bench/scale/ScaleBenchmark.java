package dev.semel.bench.scale;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Codec;
import dev.semel.Semel;
import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Turn;
import dev.semel.bench.leased.SemelGuard;
import dev.semel.jdbc.JdbcStore;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import javax.sql.DataSource;

/** Whether leased calls on PostgreSQL stay as fast on a table ten times the size, while both tables are purged. */
public final class ScaleBenchmark implements Benchmark {
    private static final Option RECORDS = new Option("records", 10_000_000, 10_000, 1_000_000_000);
    private static final Option WARM_UP = new Option("warm-up-rounds", 1, 0, 1_000);
    private static final Option ROUNDS = new Option("rounds", 15, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 5_000, 10, 600_000);

    @Override
    public String name() {
        return "scale";
    }

    @Override
    public String description() {
        return "leased calls on PostgreSQL, with a table that is being purged against one a tenth of its size";
    }

    @Override
    public List<Option> options() {
        return List.of(RECORDS, WARM_UP, ROUNDS, TURN_MILLIS);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        long records = RECORDS.in(settings);
        int warmUp = (int) WARM_UP.in(settings);
        int rounds = (int) ROUNDS.in(settings);
        Duration turn = Duration.ofMillis(TURN_MILLIS.in(settings));
        try (SqlServer server = SqlServer.postgresql(settings)) {
            HikariDataSource pool = server.pool(4);
            // A table gets calls for a little under half of the time, and is slower than an empty one.
            double expiries = callsPerSecond(server, pool, turn) * 0.4;
            try (SteadyTable large = new SteadyTable(server, pool, "large_", records, expiries);
                    SteadyTable small = new SteadyTable(server, pool, "small_", records / 10, expiries)) {
                List<SteadyTable> tables = List.of(large, small);
                double bytesAsLoaded = load(server, tables, turn.multipliedBy(5L * (warmUp + rounds) / 2));
                Contest contest = new Contest(warmUp, rounds, turn);
                Report report = compare(contest.run(List.of(large.contender(), small.contender())));
                // A page's first change after a checkpoint logs the whole page, which costs the large table most.
                report.note(contest.method() + " They begin just after a checkpoint.");
                tables.forEach(SteadyTable::close);
                endSessions(server, pool);
                describe(large, small, bytesAsLoaded, report);
                return report;
            }
        }
    }

    /** Measures the rate on a table that is then dropped. */
    private static double callsPerSecond(SqlServer server, DataSource pool, Duration turn) throws Exception {
        List<ContenderResult> results;
        try (JdbcStore store = JdbcStore.create(pool);
                Semel semel = Semel.builder(store).build()) {
            SemelGuard guard =
                    new SemelGuard(semel.operation("pay", Codec.string()).build());
            results = new Contest(2, 1, turn)
                    .run(List.of(new Contender("empty table", guard.calledBy(SteadyTable.CALLERS))));
        }
        server.execute("DROP TABLE semel_records");
        return results.get(0).perSecond().median();
    }

    /** Returns the first table's bytes per record, once the first records are about to expire. */
    private static double load(SqlServer server, List<SteadyTable> tables, Duration run) throws Exception {
        long began = System.currentTimeMillis();
        long lasting = 0;
        long expiring = 0;
        for (SteadyTable table : tables) {
            System.err.println("loading " + table.name());
            lasting += table.loadLasting(run);
            expiring += table.dueWithin(run);
        }
        long now = System.currentTimeMillis();
        // Expiry should begin as the loading ends. The first part tells how long the second will take.
        long start = now + 3 * (now - began) * expiring / Math.max(lasting, expiring) / 2;
        for (SteadyTable table : tables) {
            table.loadExpiring(run, start);
            table.expectReplay();
        }
        double bytes = tables.get(0).bytesPerRecord();
        server.execute("CHECKPOINT");
        long early = start - System.currentTimeMillis();
        System.err.printf(Locale.ROOT, "loaded in %,d ms, %,d ms before expiry begins%n", start - early - began, early);
        Thread.sleep(Math.max(0, early));
        return bytes;
    }

    private static Report compare(List<ContenderResult> results) {
        Comparisons comparisons = new Comparisons();
        comparisons.add("PostgreSQL, " + SteadyTable.CALLERS + " callers", results.get(0), results.get(1));
        Report report = comparisons.report();
        double ofMeans = mean(results.get(0)) / mean(results.get(1));
        report.figure("ratio_of_means", ofMeans);
        report.note(String.format(
                Locale.ROOT, "The ratio of the mean rates, which counts every slow turn, is %.2f.", ofMeans));
        return report;
    }

    private static double mean(ContenderResult result) {
        return 1e9
                * result.turns().stream().mapToLong(Turn::operations).sum()
                / result.turns().stream()
                        .mapToLong(turn -> turn.elapsed().toNanos())
                        .sum();
    }

    /** A session reports its statistics when it ends. */
    private static void endSessions(SqlServer server, HikariDataSource pool) throws Exception {
        pool.close();
        String others = "SELECT count(*) - 1 FROM pg_stat_activity WHERE backend_type = 'client backend'";
        for (int tries = 0; tries < 600 && server.number(others) > 0; tries++) {
            Thread.sleep(100);
        }
    }

    private static void describe(SteadyTable large, SteadyTable small, double bytesAsLoaded, Report report)
            throws SQLException {
        double bytes = large.bytesPerRecord();
        report.note(large.checkRowCount());
        report.note(small.checkRowCount());
        report.note(String.format(
                Locale.ROOT,
                "A record takes %.0f bytes with its indexes as loaded, and %.0f with the dead rows that the run left.",
                bytesAsLoaded,
                bytes));
        List<Double> heap = large.heapMebibytes();
        double first = heap.get(0);
        double last = heap.get(heap.size() - 1);
        report.note(String.format(
                Locale.ROOT, "The live heap was %.1f MiB after the first turn, and %.1f after the last.", first, last));
        report.note("The tables share a server, so a vacuum of either slows both.");
        report.figure("bytes_a_record", bytes);
        report.figure("heap_mib_first", first);
        report.figure("heap_mib_last", last);
    }
}
