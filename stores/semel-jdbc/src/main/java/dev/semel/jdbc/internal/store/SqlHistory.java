package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.RequestWorkers;
import dev.semel.jdbc.internal.batch.StoreRequest.Purpose;
import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.HistoryEntry;
import dev.semel.store.HistoryStore;
import dev.semel.store.Page;
import dev.semel.store.RecordId;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The history table, the same on every dialect. Its primary key makes a repeated entry harmless. */
public record SqlHistory(Database database, RequestWorkers workers) implements HistoryStore {
    private static final String FIND = "SELECT count(*), {now} FROM {p}history WHERE id = ?";
    private static final String INSERT =
            "INSERT INTO {p}history (id, record_id, created_at, expires_at, payload) VALUES (?, ?, ?, ?, ?)";
    private static final String LIST = """
            SELECT id, record_id, created_at, expires_at, payload FROM {p}history
            WHERE %s created_at <= ? AND (created_at < ? OR id < ?) AND expires_at > {now}
            ORDER BY created_at DESC, id DESC {limit:?}
            """;
    private static final String LIST_ALL = LIST.formatted("");
    private static final String LIST_ONE = LIST.formatted("record_id = ? AND");
    private static final String EXPIRED =
            "SELECT id FROM {p}history WHERE expires_at <= {now} ORDER BY expires_at {limit:?}";
    private static final String DELETE = "DELETE FROM {p}history WHERE id IN (%s)";
    private static final Pattern CURSOR = Pattern.compile("(\\d{1,18})\\.([0-9a-f]{16})");

    @Override
    public boolean isAvailable() {
        return database.hasHistory();
    }

    @Override
    public CompletionStage<Void> add(HistoryEntry entry) {
        return workers.writer
                .submit(Purpose.FOLLOW_UP, connection -> {
                    checkAvailable();
                    return database.protocol().inTransaction(connection, open -> insert(open, entry));
                })
                .thenAccept(inserted -> {});
    }

    /** Adds the entry in the open transaction. If another node is first, the duplicate key repeats the request. */
    boolean insert(Connection connection, HistoryEntry entry) throws SQLException {
        record Found(boolean exists, long now) {}
        Found found = Sql.one(connection, sql(FIND), row -> new Found(row.getInt(1) > 0, row.getLong(2)), entry.id());
        long time = entry.time() == HistoryEntry.NOW ? found.now() : entry.time();
        long expiry = time + entry.retention().toMillis();
        return !found.exists()
                && Sql.update(
                                connection,
                                sql(INSERT),
                                entry.id(),
                                entry.recordId().bytes(),
                                time,
                                expiry,
                                entry.body())
                        > 0;
    }

    @Override
    public CompletionStage<Page<HistoryEntry>> list(@Nullable RecordId recordId, @Nullable String cursor, int limit) {
        return workers.reader.submit(Purpose.READ, connection -> {
            checkAvailable();
            long time = Long.MAX_VALUE;
            long id = 0;
            if (cursor != null) {
                Matcher last = SqlPages.parse(CURSOR, cursor);
                time = Long.parseLong(last.group(1));
                id = HexFormat.fromHexDigitsToLong(last.group(2));
            }
            int rows = SqlPages.rowsFor(limit);
            List<HistoryEntry> entries = recordId == null
                    ? database.protocol().query(connection, sql(LIST_ALL), SqlHistory::entry, time, time, id, rows)
                    : database.protocol()
                            .query(
                                    connection,
                                    sql(LIST_ONE),
                                    SqlHistory::entry,
                                    recordId.bytes(),
                                    time,
                                    time,
                                    id,
                                    rows);
            return SqlPages.of(
                    entries, limit, entry -> entry.time() + "." + HexFormat.of().toHexDigits(entry.id()));
        });
    }

    @Override
    public CompletionStage<Integer> purge(int limit) {
        return workers.writer.submit(Purpose.START, connection -> {
            checkAvailable();
            return limit <= 0
                    ? 0
                    : database.protocol().inTransaction(connection, open -> {
                        int deleted = 0;
                        for (List<Long> ids :
                                SqlPages.split(Sql.query(open, sql(EXPIRED), row -> row.getLong(1), limit))) {
                            deleted +=
                                    Sql.update(open, sql(DELETE).formatted(Sql.repeat("?", ids.size())), ids.toArray());
                        }
                        return deleted;
                    });
        });
    }

    void checkAvailable() throws SQLException {
        if (!isAvailable()) {
            throw SqlFailure.REFUSED.exception("history needs the table "
                    + database.tables().prefix()
                    + "history, which was missing or unreadable at start-up. " + Schema.STORE.remedy(database.dialect())
                    + ", grant this user its rights on the table, and restart");
        }
    }

    private String sql(String template) {
        return database.tables().sql(template);
    }

    private static HistoryEntry entry(ResultSet row) throws SQLException {
        long time = row.getLong(3);
        return new HistoryEntry(
                row.getLong(1),
                RecordId.of(row.getBytes(2)),
                time,
                Duration.ofMillis(row.getLong(4) - time),
                RecordRows.bytes(row, 5));
    }
}
