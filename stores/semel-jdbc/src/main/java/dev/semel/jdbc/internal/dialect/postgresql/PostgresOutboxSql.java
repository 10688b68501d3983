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

/** The relay's statements for PostgreSQL. */
final class PostgresOutboxSql extends OutboxSql {
    /** PostgreSQL has no hints, and could scan the primary key for the default query. Only one index gives this order. */
    static final String HELD_BEFORE = """
            SELECT CASE WHEN h.lane = o.lane AND h.seq < o.seq THEN h.seq END FROM {p}outbox h
            WHERE h.held = TRUE AND h.lane >= o.lane ORDER BY h.lane, h.seq LIMIT 1
            """;

    private static final int MIN_RANGE_SIZE = 32;

    private final BatchProtocol protocol;

    PostgresOutboxSql(Tables tables, BatchProtocol protocol) {
        super(tables);
        this.protocol = protocol;
    }

    /** Only a prepared statement receives bytes in binary instead of hexadecimal. */
    @Override
    public <T> List<T> readOldest(Connection connection, String query, Sql.Row<T> reader, Object... values)
            throws SQLException {
        return protocol.query(connection, query.replace("%s", "?"), reader, values);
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
