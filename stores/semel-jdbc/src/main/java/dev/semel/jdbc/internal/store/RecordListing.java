package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.Page;
import dev.semel.store.StoredRecord;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Lists records by deadline and id. A cursor is the last pair seen, so every page starts with an index seek. */
public final class RecordListing {
    private static final Pattern CURSOR = Pattern.compile("(-?\\d{1,18})\\.((?:[0-9a-f]{2}){1,271})");

    private final BatchProtocol protocol;
    private final String sql;

    private RecordListing(Tables tables, BatchProtocol protocol, String condition) {
        this.protocol = protocol;

        sql = tables.sql("""
                SELECT %s FROM {p}records r
                WHERE %s AND deadline >= ? AND (deadline > ? OR id > ?)
                ORDER BY {listing order} {limit:?}
                """.formatted(RecordRows.SUMMARY_COLUMNS, condition));
    }

    public static RecordListing ofUnfinished(Tables tables, BatchProtocol protocol) {
        return new RecordListing(tables, protocol, "completed = FALSE");
    }

    public static RecordListing ofCompleted(Tables tables, BatchProtocol protocol) {
        return new RecordListing(tables, protocol, "completed = TRUE AND deadline > {now}");
    }

    public Page<StoredRecord> page(Connection connection, long from, @Nullable String cursor, int limit)
            throws SQLException {
        Matcher after = SqlPages.parse(CURSOR, cursor == null ? from + ".00" : cursor);
        long deadline = Long.parseLong(after.group(1));
        byte[] id = HexFormat.of().parseHex(after.group(2));
        List<StoredRecord> records =
                protocol.query(connection, sql, RecordRows::summary, deadline, deadline, id, SqlPages.rowsFor(limit));
        return SqlPages.of(records, limit, last -> last.deadline() + "." + last.id());
    }
}
