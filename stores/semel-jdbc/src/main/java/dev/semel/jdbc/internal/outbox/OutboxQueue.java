package dev.semel.jdbc.internal.outbox;

import static dev.semel.jdbc.internal.dialect.OutboxSql.queryUnprepared;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;

import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The statements with which a relay reads, blocks and deletes the rows of the outbox.
 *
 * <p>Rows that must stay in order have the same {@linkplain OutboxFormat#keyHash key hash}, in the column {@code lane}. A
 * row that cannot be sent is marked {@code held}, and so are the later rows with its key hash when a read finds them.
 * That takes them out of the index that reads use. A row is sent only if its read saw no earlier held row with its key
 * hash. This keeps the order whichever rows are held. So each change is one statement, and a frozen relay holds no lock
 * and does no harm.
 */
public final class OutboxQueue {
    public static final int BATCH_ROWS = 2_000;

    private static final int MAX_REASON_CHARS = 500;

    /** Usually nothing is held. Then one index lookup shows that, and saves a lookup for each row. */
    private static final String OLDEST = """
            SELECT seq, {size}, CASE WHEN seq > %s AND {size} <= %s THEN {body} END,
                CASE WHEN (SELECT lane FROM {p}outbox {by lane} WHERE held = TRUE ORDER BY lane {limit:1}) IS NOT NULL THEN
                    ({held before})
                END AS behind
            FROM {p}outbox o {by seq} WHERE held = FALSE AND %s ORDER BY seq {limit:%s}
            """;

    /**
     * The first held row of each key hash, if it is due. A row that only waited for another is always due. The column
     * {@code rationed} marks a rate-limited row: its retry is expensive, and nobody has asked for one.
     */
    private static final String DUE = """
            SELECT o.seq, o.lane, o.failures, o.rationed
            FROM (SELECT min(seq) AS seq FROM {p}outbox {by lane} WHERE held = TRUE GROUP BY lane) f
            JOIN {p}outbox o ON o.seq = f.seq WHERE o.retry_at <= {now} ORDER BY o.rationed, o.retry_at, o.seq {limit:%s}
            """;

    private static final String WAITING = """
            SELECT seq FROM {p}outbox {by lane}
            WHERE held = TRUE AND lane IN (%s) AND failures = 0 ORDER BY lane, seq {limit:%s}
            """;

    /** A row that is not held. It has its body only if the read asked for that. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    record Candidate(long seq, int size, byte @Nullable [] body, boolean behindHeld) {}

    private record Due(long seq, long keyHash, boolean blocked, boolean rateLimited) {}

    private final Tables tables;
    private final OutboxSql statements;

    OutboxQueue(Tables tables, OutboxSql statements) {
        this.tables = tables;
        this.statements = statements;
    }

    List<Candidate> oldest(Connection connection, OutboxSql.Oldest oldest) throws SQLException {
        Sql.Row<Candidate> reader =
                row -> new Candidate(row.getLong(1), row.getInt(2), row.getBytes(3), row.getObject(4) != null);
        return statements.readOldest(connection, tables.sql(OLDEST), oldest, reader);
    }

    /** Returns the bodies of those of the rows that still exist. */
    Map<Long, byte[]> bodies(Connection connection, List<Long> seqs) throws SQLException {
        if (seqs.isEmpty()) {
            return Map.of();
        }
        String select = tables.sql("SELECT seq, {body} FROM {p}outbox WHERE") + " " + statements.condition(seqs);
        return queryUnprepared(connection, select, row -> Map.entry(row.getLong(1), row.getBytes(2))).stream()
                .collect(toMap(Map.Entry::getKey, Map.Entry::getValue));
    }

    void hold(Connection connection, List<Long> seqs) throws SQLException {
        set(connection, "held = TRUE", seqs);
    }

    void delete(Connection connection, List<Long> seqs) throws SQLException {
        if (!seqs.isEmpty()) {
            Sql.execute(connection, statements.delete(seqs));
        }
    }

    void block(Connection connection, List<Long> seqs, String reason, Duration pause, boolean rateLimited)
            throws SQLException {
        String line = reason.substring(0, Math.min(reason.length(), MAX_REASON_CHARS));
        String blocked =
                tables.sql("held = TRUE, failures = failures + 1, reason = ?, retry_at = {now} + ?, rationed = ?");
        Sql.update(connection, statements.update(blocked, seqs), line.getBytes(UTF_8), pause.toMillis(), rateLimited);
    }

    /** Makes blocked rows due. */
    void makeDue(Connection connection, List<Long> seqs) throws SQLException {
        set(connection, "retry_at = 0, rationed = FALSE", seqs);
    }

    /**
     * Releases the blocked rows that are due for another try, and the rows that have nothing left to wait for.
     *
     * @param retryLimit how many rate-limited rows to release
     */
    void release(Connection connection, int retryLimit) throws SQLException {
        List<Due> due = queryUnprepared(
                connection,
                tables.sql(DUE).formatted(BATCH_ROWS),
                row -> new Due(row.getLong(1), row.getLong(2), row.getInt(3) > 0, row.getBoolean(4)));
        Stream<Due> unlimited = due.stream().filter(row -> row.blocked() && !row.rateLimited());
        Stream<Due> limited = due.stream().filter(Due::rateLimited).limit(retryLimit);
        set(
                connection,
                "held = FALSE",
                Stream.concat(unlimited, limited).map(Due::seq).toList());
        String keyHashes = OutboxSql.commas(
                due.stream().filter(row -> !row.blocked()).map(Due::keyHash).toList());
        boolean more = !keyHashes.isEmpty();
        while (more) {
            List<Long> waiting = queryUnprepared(
                    connection, tables.sql(WAITING).formatted(keyHashes, BATCH_ROWS), row -> row.getLong(1));
            set(connection, "held = FALSE", waiting);
            more = waiting.size() == BATCH_ROWS;
        }
    }

    private void set(Connection connection, String assignment, List<Long> seqs) throws SQLException {
        if (!seqs.isEmpty()) {
            Sql.execute(connection, statements.update(assignment, seqs));
        }
    }
}
