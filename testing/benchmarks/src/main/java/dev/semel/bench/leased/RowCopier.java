package dev.semel.bench.leased;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSetMetaData;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/**
 * Fills a library's table in bulk, with copies of a row that the library wrote itself. Copy number {@code n} has a key
 * made from the SHA-256 of {@code n}, so the indexes grow as they do under random keys.
 */
public final class RowCopier {
    private static final String POSTGRESQL_KEYS = """
            SELECT n, encode(substr(sha256(n::text::bytea), 1, 16), 'hex')::uuid::text AS new_key
            FROM generate_series(%d::bigint, %d) n
            """;

    private static final String MYSQL_KEYS = """
            WITH RECURSIVE digit (d) AS (SELECT 0 UNION ALL SELECT d + 1 FROM digit WHERE d < 999)
            SELECT n, bin_to_uuid(left(unhex(sha2(n, 256)), 16)) AS new_key
            FROM (SELECT %1$d + high.d * 1000 + low.d AS n FROM digit high, digit low
                  WHERE %1$d + high.d * 1000 + low.d <= %2$d) numbers
            """;

    private static final int ROWS_PER_STATEMENT = 100_000;
    private static final int SESSIONS = 2;

    private final SqlServer server;
    private final String table;
    private final String original;
    private final List<String> columns = new ArrayList<>();

    /** Has the guard write the original into its empty table, and sets that row aside. */
    public RowCopier(SqlServer server, String table, Guard guard) throws Exception {
        this.server = server;
        this.table = table;
        this.original = table + "_original";
        guard.isFirst(Workload.randomKey());
        server.expectRows(table, 1);
        server.execute("CREATE TABLE " + original + " AS SELECT * FROM " + table, "DELETE FROM " + table);
        try (Connection connection = DriverManager.getConnection(server.jdbcUrl());
                Statement statement = connection.createStatement()) {
            ResultSetMetaData row =
                    statement.executeQuery("SELECT * FROM " + original).getMetaData();
            for (int i = 1; i <= row.getColumnCount(); i++) {
                columns.add(row.getColumnName(i).toLowerCase(Locale.ROOT));
            }
        }
    }

    /** The id that Semel stores for a copy's key. */
    public static String semelId(SqlServer server) {
        return server.isPostgresql() ? "substr(id, 1, 16) || new_key::bytea" : "concat(left(id, 16), new_key)";
    }

    /**
     * Inserts the copies from {@code from} up to, but not including, {@code to}.
     *
     * @param changed SQL for the columns that differ from the original, over its columns, {@code n} and {@code new_key}
     */
    public void insert(long from, long to, Map<String, String> changed) throws Exception {
        List<String> values = columns.stream()
                .map(column -> changed.getOrDefault(column, "original." + column))
                .toList();
        List<Callable<Boolean>> inserts = new ArrayList<>();
        for (long first = from; first < to; first += ROWS_PER_STATEMENT) {
            long last = Math.min(to, first + ROWS_PER_STATEMENT) - 1;
            String keys = String.format(Locale.ROOT, server.isPostgresql() ? POSTGRESQL_KEYS : MYSQL_KEYS, first, last);
            String sql = "INSERT INTO %s SELECT %s FROM (SELECT * FROM %s LIMIT 1) original, (%s) copies"
                    .formatted(table, String.join(", ", values), original, keys);
            inserts.add(() -> {
                server.execute(sql);
                return true;
            });
        }
        ExecutorService sessions = Executors.newFixedThreadPool(SESSIONS);
        try {
            for (Future<Boolean> insert : sessions.invokeAll(inserts)) {
                insert.get();
            }
        } finally {
            sessions.shutdownNow();
        }
    }

    /** Fails the benchmark unless the guard takes copy {@code n} for a call that it has made. */
    public void expectReplay(Guard guard, long n) throws Exception {
        ByteBuffer digest = ByteBuffer.wrap(
                MessageDigest.getInstance("SHA-256").digest(Long.toString(n).getBytes(US_ASCII)));
        if (guard.isFirst(new UUID(digest.getLong(), digest.getLong()).toString())) {
            throw new IllegalStateException("The rows loaded into " + table + " are not in their library's form.");
        }
    }
}
