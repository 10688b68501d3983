package dev.semel.jdbc.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Checks;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.Page;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts the unsent messages of an outbox, and lists, retries and drops the blocked ones. */
public record OutboxAdmin(OutboxTable table) {
    private static final int MAX_PAGE_SIZE = 1_000;

    private static final String COUNT =
            "SELECT count(*), count(CASE WHEN failures > 0 THEN 1 END), {now} - min(created_at) FROM {p}outbox";
    private static final String BLOCKED_PAGE =
            "SELECT seq FROM {p}outbox WHERE failures > 0 AND seq > ? ORDER BY seq {limit:?}";
    private static final String BLOCKED_BY_ID = "SELECT seq FROM {p}outbox WHERE failures > 0 AND message_id = ?";
    private static final String DETAILS =
            "SELECT message_id, topic, {body}, created_at, failures, reason FROM {p}outbox WHERE seq = ?";

    /** The content of an {@code OutboxBacklog}. */
    public record Counts(long messages, long blocked, Duration oldestAge) {}

    /** The content of a {@code BlockedMessage}. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record BlockedRow(
            String id, String topic, byte @Nullable [] key, Instant createdAt, int failures, String reason) {}

    private interface RowChange {
        void apply(Connection connection, List<Long> seqs) throws SQLException;
    }

    public Counts countUnsent() {
        Sql.Row<Counts> reader =
                row -> new Counts(row.getLong(1), row.getLong(2), Duration.ofMillis(Math.max(0, row.getLong(3))));
        return table.call("Could not count the unsent messages", connection -> query(connection, COUNT, reader))
                .get(0);
    }

    public Page<BlockedRow> listBlocked(@Nullable String cursor, int limit) {
        Checks.within("limit", limit, 1, MAX_PAGE_SIZE);
        if (cursor != null && !cursor.matches("\\d{1,18}")) {
            throw new IllegalArgumentException("The cursor is not valid. Pass null, or the previous page's cursor");
        }
        long after = cursor == null ? 0 : Long.parseLong(cursor);
        return table.call("Could not list the blocked messages", connection -> {
            List<Long> seqs = query(connection, BLOCKED_PAGE, row -> row.getLong(1), after, limit + 1);
            List<BlockedRow> page = new ArrayList<>();
            // One at a time, because messages are often blocked for being very large.
            for (long seq : seqs.subList(0, Math.min(limit, seqs.size()))) {
                page.addAll(query(connection, DETAILS, OutboxAdmin::readBlocked, seq));
            }
            return new Page<>(page, seqs.size() > limit ? String.valueOf(seqs.get(limit - 1)) : null);
        });
    }

    private static BlockedRow readBlocked(ResultSet row) throws SQLException {
        return new BlockedRow(
                new String(row.getBytes(1), UTF_8),
                row.getString(2),
                OutboxFormat.keyIfReadable(row.getBytes(3)),
                Instant.ofEpochMilli(row.getLong(4)),
                row.getInt(5),
                new String(row.getBytes(6), UTF_8));
    }

    public boolean retry(String messageId) {
        return changeBlocked("Could not retry the message", messageId, table.queue::makeDue);
    }

    public boolean drop(String messageId) {
        return changeBlocked("Could not drop the message", messageId, table.queue::delete);
    }

    private boolean changeBlocked(String failureMessage, String messageId, RowChange change) {
        boolean found = table.call(failureMessage, connection -> {
            List<Long> seqs = query(connection, BLOCKED_BY_ID, row -> row.getLong(1), messageId.getBytes(UTF_8));
            change.apply(connection, seqs);
            return !seqs.isEmpty();
        });
        table.signal.blockedRowChanged();
        return found;
    }

    private <T> List<T> query(Connection connection, String template, Sql.Row<T> reader, Object... values)
            throws SQLException {
        return Sql.query(connection, table.tables.sql(template), reader, values);
    }
}
