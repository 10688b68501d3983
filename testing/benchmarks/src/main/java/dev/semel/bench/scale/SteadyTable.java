package dev.semel.bench.scale;

import dev.semel.Codec;
import dev.semel.Semel;
import dev.semel.bench.Contender;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Turn;
import dev.semel.bench.leased.Guard;
import dev.semel.bench.leased.RowCopier;
import dev.semel.bench.leased.SemelGuard;
import dev.semel.jdbc.JdbcStore;
import java.lang.management.ManagementFactory;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import javax.sql.DataSource;

/**
 * A table of records that keeps its size, because old ones expire about as fast as new ones come. One Semel makes all
 * its calls, so that a leak would show. Another purges, and lives only during the table's turns, so it slows nobody
 * else.
 */
final class SteadyTable implements AutoCloseable {
    static final int CALLERS = 64;
    static final Duration PURGE_INTERVAL = Duration.ofSeconds(1);

    private static final String NOW = "(extract(epoch FROM now()) * 1000)::bigint";

    private final SqlServer server;
    private final String table;
    private final long size;
    private final double expiriesPerMilli;
    private final JdbcStore store;
    private final Semel semel;
    private final Guard guard;
    private final RowCopier copier;
    private final List<Double> heapMebibytes = new ArrayList<>();
    private boolean hadTimeToPurge;
    private long calls;
    private long maxLagMillis;

    /** An empty table, which will hold {@code size} records of which {@code expiriesPerSecond} expire. */
    SteadyTable(SqlServer server, DataSource pool, String prefix, long size, double expiriesPerSecond)
            throws Exception {
        this.server = server;
        this.table = prefix + "records";
        this.size = size;
        this.expiriesPerMilli = expiriesPerSecond / 1_000;
        this.store = JdbcStore.builder(pool).tablePrefix(prefix).build();
        this.semel = Semel.builder(store).sweepInterval(Duration.ofDays(1)).build();
        Duration retention = Duration.ofMillis((long) (size / expiriesPerMilli)).plus(PURGE_INTERVAL);
        this.guard = new SemelGuard(
                semel.operation("pay", Codec.string()).retention(retention).build());
        this.copier = new RowCopier(server, table, guard);
    }

    /** How many records expire within this time. */
    long dueWithin(Duration time) {
        return Math.min(size, (long) (time.toMillis() * expiriesPerMilli));
    }

    /** Loads the records that will outlive a run of this length, and says how many those are. */
    long loadLasting(Duration run) throws Exception {
        load(
                dueWithin(run),
                size,
                server.number("SELECT " + NOW) + Duration.ofDays(1).toMillis());
        return size - dueWithin(run);
    }

    /** Loads the other records, to expire one after another from {@code startMillis} on. */
    void loadExpiring(Duration run, long startMillis) throws Exception {
        load(0, dueWithin(run), startMillis);
    }

    private void load(long from, long to, long startMillis) throws Exception {
        String deadline = startMillis + " + (n / " + expiriesPerMilli + ")::bigint";
        copier.insert(from, to, Map.of("id", RowCopier.semelId(server), "deadline", deadline));
        server.execute("VACUUM ANALYZE " + table);
    }

    /** Fails the benchmark unless Semel replays the last record that was loaded. */
    void expectReplay() throws Exception {
        copier.expectReplay(guard, size - 1);
    }

    Contender contender() {
        return new Contender(name(), this::takeTurn);
    }

    private Turn takeTurn(Duration length) throws Exception {
        Semel purger = Semel.builder(store).sweepInterval(PURGE_INTERVAL).build();
        try (purger) {
            Turn turn = guard.calledBy(CALLERS).run(length);
            calls += turn.operations();
            hadTimeToPurge |= length.compareTo(PURGE_INTERVAL.multipliedBy(2)) > 0;
            long lag = server.number("SELECT " + NOW + " - min(deadline) FROM " + table + " WHERE completed");
            maxLagMillis = Math.max(maxLagMillis, lag);
            System.gc();
            heapMebibytes.add(
                    ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed() / 1_048_576.0);
            return turn;
        }
    }

    String name() {
        return String.format(Locale.ROOT, "%,d records", size);
    }

    /** The table's size on disk, with its indexes, over the records that it has. */
    double bytesPerRecord() throws SQLException {
        return (double) server.number("SELECT pg_total_relation_size('" + table + "')") / Math.max(1, rows());
    }

    private long rows() throws SQLException {
        return server.number("SELECT count(*) FROM " + table);
    }

    /** What a collection left on the heap after each turn. */
    List<Double> heapMebibytes() {
        return List.copyOf(heapMebibytes);
    }

    /** Checks the rows against the server's count of deletions, which is whole once the store's sessions have ended. */
    String checkRowCount() throws SQLException {
        // The record that was copied, and the one with which the store tried the table.
        long deletedAtStart = 2;
        long purged = server.number("SELECT n_tup_del FROM pg_stat_user_tables WHERE relname = '" + table + "'")
                - deletedAtStart;
        server.expectRows(table, size + calls - purged);
        if (hadTimeToPurge && purged == 0) {
            throw new IllegalStateException("Nothing was purged from " + table + ".");
        }
        return String.format(
                Locale.ROOT,
                "%s: %,d calls made and %,d records purged; a turn ended with the purge at most %,d ms behind.",
                name(),
                calls,
                purged,
                maxLagMillis);
    }

    @Override
    public void close() {
        semel.close();
        store.close();
    }
}
