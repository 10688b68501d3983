package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.dialect.SeqRange;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;

/** The relay's statements for PostgreSQL. */
final class PostgresOutboxSql extends OutboxSql {
    /** PostgreSQL has no hints, and could scan the primary key for the default query. Only one index gives this order. */
    static final String HELD_BEFORE = """
            SELECT CASE WHEN h.lane = o.lane AND h.seq < o.seq THEN h.seq END FROM {p}outbox h
            WHERE h.held = TRUE AND h.lane >= o.lane ORDER BY h.lane, h.seq LIMIT 1
            """;

    /**
     * Searches the index once for each stretch between the skipped rows, where a condition would only filter one long
     * scan. The join returns the rows of each stretch in their own order, so nothing is sorted.
     */
    private static final String BY_STRETCH = """
            SELECT found.* FROM unnest(?::bigint[], ?::bigint[]) WITH ORDINALITY stretch (low, high, n), LATERAL (%s) found
            ORDER BY stretch.n LIMIT ?
            """;

    private static final int MIN_RANGE_SIZE = 32;

    private final BatchProtocol protocol;

    PostgresOutboxSql(Tables tables, BatchProtocol protocol) {
        super(tables);
        this.protocol = protocol;
    }

    /** Only a prepared statement receives bytes in binary instead of hexadecimal. */
    @Override
    public <T> List<T> readOldest(Connection connection, String query, Oldest oldest, Sql.Row<T> reader)
            throws SQLException {
        List<SeqRange> skipped = oldest.skipped();
        Stream<Long> lows =
                Stream.concat(Stream.of(Long.MIN_VALUE), skipped.stream().map(range -> range.last() + 1));
        Stream<Long> highs = Stream.concat(skipped.stream().map(range -> range.first() - 1), Stream.of(Long.MAX_VALUE));
        return protocol.query(
                connection,
                BY_STRETCH.formatted(query.formatted("?", "?", "seq BETWEEN stretch.low AND stretch.high", "?")),
                reader,
                connection.createArrayOf("int8", lows.toArray(Long[]::new)),
                connection.createArrayOf("int8", highs.toArray(Long[]::new)),
                oldest.bodiesAfter(),
                oldest.maxBodyBytes(),
                oldest.limit(),
                oldest.limit());
    }

    @Override
    public String condition(List<Long> seqs) {
        StringJoiner conditions = new StringJoiner(" OR ");
        List<Long> scattered = new ArrayList<>();
        for (SeqRange range : SeqRange.of(seqs)) {
            if (range.size() >= MIN_RANGE_SIZE) {
                conditions.add("seq BETWEEN " + range.first() + " AND " + range.last());
            } else {
                range.seqs().forEach(scattered::add);
            }
        }
        if (!scattered.isEmpty()) {
            conditions.add("seq = ANY ('{" + commas(scattered) + "}'::bigint[])");
        }
        return conditions.toString();
    }
}
