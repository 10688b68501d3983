package dev.semel.jdbc;

import dev.semel.store.Page;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Pages through records by deadline and id. A cursor is the last pair seen, so every page starts with a seek. */
final class Listing {
    private static final int MAX_LIMIT = 1_000;
    private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})\\.((?:[0-9a-f]{2}){1,271})");

    private final Protocol protocol;
    private final String sql;

    private Listing(Tables tables, Protocol protocol, String condition) {
        this.protocol = protocol;
        // H2 reads in index order only if told to sort by all of the index, which would make MySQL sort by itself.
        String order = tables.dialect() == Dialect.H2 ? "completed, deadline, id" : "deadline, id";
        sql = tables.sql("""
                SELECT %s FROM {p}records r
                WHERE %s AND deadline >= ? AND (deadline > ? OR id > ?)
                ORDER BY %s LIMIT ?
                """.formatted(Rows.SUMMARY_COLUMNS, condition, order));
    }

    static Listing ofUnfinished(Tables tables, Protocol protocol) {
        return new Listing(tables, protocol, "completed = FALSE");
    }

    static Listing ofCompleted(Tables tables, Protocol protocol) {
        return new Listing(tables, protocol, "completed = TRUE AND deadline > {now}");
    }

    Page<StoredRecord> page(Connection connection, @Nullable String cursor, int limit) throws SQLException {
        if (limit < 1 || limit > MAX_LIMIT) {
            throw Fault.REFUSED.because("a page has 1 to " + MAX_LIMIT + " records, not " + limit);
        }
        Matcher after = CURSOR.matcher(cursor == null ? "-1.00" : cursor);
        if (!after.matches()) {
            throw Fault.REFUSED.because("the cursor is not one that this store gave out. Start from the first page");
        }
        long deadline = Long.parseLong(after.group(1));
        byte[] id = HexFormat.of().parseHex(after.group(2));
        List<StoredRecord> records = protocol.query(connection, sql, Rows::summary, deadline, deadline, id, limit + 1);
        if (records.size() <= limit) {
            return new Page<>(records, null);
        }
        StoredRecord last = records.get(limit - 1);
        return new Page<>(records.subList(0, limit), last.deadline() + "." + last.id());
    }
}
