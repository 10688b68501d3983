package dev.semel.jdbc.internal.store;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.get;
import static dev.semel.jdbc.Writes.getAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.sqlite.ProgressHandler;
import org.sqlite.SQLiteConnection;

class LargeTableTest {
    private static final int PURGE_BATCH = 1_000;

    @ParameterizedTest
    @EnumSource
    void twoNodesPurgeExpiredRowsUnderTrafficAndTouchNoLiveOne(Backend backend) throws SQLException {
        int expired = backend == Backend.H2 ? 20_000 : 200_000;
        try (Sandbox sandbox = backend.create()) {
            List<JdbcStore> nodes = List.of(sandbox.store(), sandbox.store());
            fill(sandbox, backend, expired, "{now} - 1000");
            List<Write> live = new ArrayList<>(List.of(claimed(nodes.get(0), "running")));

            List<CompletableFuture<Integer>> purges =
                    nodes.stream().map(node -> purgeAll(node, 0)).toList();
            do {
                live.add(completed(nodes.get(live.size() % 2), "live" + live.size(), LONG, bytes(200)));
            } while (!purges.stream().allMatch(CompletableFuture::isDone));

            assertThat(getAll(purges).stream().mapToInt(count -> count).sum()).isEqualTo(expired);
            assertThat(sandbox.number("SELECT count(*) FROM semel_records")).isEqualTo(live.size());
            assertThat(live)
                    .allSatisfy(write ->
                            assertThat(get(nodes.get(0).read(write.id()))).isPresent());
        }
    }

    private static CompletableFuture<Integer> purgeAll(JdbcStore node, int before) {
        return node.purge(PURGE_BATCH).toCompletableFuture().thenCompose(count -> {
            assertThat(count).isLessThanOrEqualTo(PURGE_BATCH);
            return count == 0 ? CompletableFuture.completedFuture(before) : purgeAll(node, before + count);
        });
    }

    /** The statements are first run on a table of one row, since PostgreSQL keeps the plans that it makes then. */
    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "H2")
    void noOperationScansTheCompletedRecords(Backend backend) throws SQLException {
        try (Sandbox sandbox = backend.create()) {
            HikariDataSource pool = sandbox.pool(1, config -> config.setConnectionTimeout(120_000));
            JdbcStore store = sandbox.store(pool);
            completed(store, "the only one", LONG, bytes(1));
            if (backend == Backend.POSTGRESQL) {
                assumeTrue(
                        sandbox.number("SHOW server_version_num") >= 150_000,
                        "Only PostgreSQL 15 and later publish their counts on demand");
                sandbox.execute(
                        "ALTER TABLE semel_records SET (autovacuum_enabled = off)", "VACUUM ANALYZE semel_records");
            }
            Stream.of("a", "b", "c", "d", "e", "f", "g").forEach(key -> useEveryStatement(store, key));
            fill(sandbox, backend, 20_000, "{now} + 600000 + n");
            AtomicLong sqliteSteps = new AtomicLong();
            long before = work(pool, backend, sqliteSteps);

            useEveryStatement(store, "measured");

            assertThat(work(pool, backend, sqliteSteps) - before).isBetween(1L, 2_000L);
        }
    }

    private static void useEveryStatement(JdbcStore store, String key) {
        Write running = claimed(store, key + " running");
        get(store.read(completed(store, key, LONG, bytes(10)).id()));
        assertThat(get(store.listUnfinished(null, 10)).items()).hasSize(1);
        get(store.listCompleted(get(store.listCompleted(null, 5)).next(), 5));
        get(store.remove(running.id(), running.stamp()));
        get(store.purge(10));
    }

    /** The rows that the server has read, or on SQLite the instructions that it has run. */
    private static long work(HikariDataSource pool, Backend backend, AtomicLong sqliteSteps) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            if (backend == Backend.SQLITE) {
                ProgressHandler.setHandler(connection.unwrap(SQLiteConnection.class), 1, new ProgressHandler() {
                    @Override
                    protected int progress() {
                        sqliteSteps.incrementAndGet();
                        return 0;
                    }
                });
                return sqliteSteps.get();
            }
            if (backend == Backend.POSTGRESQL) {
                Sql.execute(connection, "SELECT pg_stat_force_next_flush()");
            }
            String counts = backend == Backend.POSTGRESQL
                    ? "SELECT 0, seq_tup_read FROM pg_stat_user_tables UNION ALL SELECT 0, idx_tup_read FROM pg_stat_user_indexes"
                    : "SHOW SESSION STATUS LIKE 'Handler_read%'";
            return Sql.query(connection, counts, row -> row.getLong(2)).stream()
                    .mapToLong(count -> count)
                    .sum();
        }
    }

    private static void fill(Sandbox sandbox, Backend backend, int rows, String deadline) throws SQLException {
        String id = switch (backend) {
            case SQLITE -> "CAST('fedcba9876543210' || n AS BLOB)";
            case H2 -> "STRINGTOUTF8('fedcba9876543210' || n)";
            case POSTGRESQL -> "convert_to('fedcba9876543210' || n, 'UTF8')";
            case MYSQL, MARIADB -> "concat('fedcba9876543210', n)";
        };
        String none = backend == Backend.POSTGRESQL ? "''" : "X''";
        sandbox.execute(new Tables(DialectRegistry.get(backend.dialect()), "semel_")
                .sql("""
                INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
                WITH RECURSIVE counting (i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM counting WHERE i < 999)
                SELECT %s, n, TRUE, 0, %s, %s, %s
                FROM (SELECT a.i * 1000 + b.i AS n FROM counting a CROSS JOIN counting b WHERE a.i < %d) numbers
                """.formatted(id, deadline, none, none, rows / 1000)));
    }
}
