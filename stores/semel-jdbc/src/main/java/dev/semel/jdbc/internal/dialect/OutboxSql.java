package dev.semel.jdbc.internal.dialect;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Collectors;

/** The outbox's statements that differ between databases by more than a placeholder. The defaults are standard SQL. */
public class OutboxSql {
    /** Takes one {@link #INSERTED_ROW}, or several with commas between them. */
    protected static final String INSERT = "INSERT INTO {p}outbox (lane, created_at, message_id, topic, {body}) VALUES";

    protected static final String INSERTED_ROW = "(?, {now}, ?, ?, ?)";

    /** A row to insert. */
    @SuppressWarnings("ArrayRecordComponent") // Never compared.
    public record NewRow(long keyHash, byte[] messageId, String topic, byte[] body) {
        /** Returns the parameters of {@link #INSERTED_ROW}. */
        public List<Object> values() {
            return List.of(keyHash, messageId, topic, body);
        }
    }

    /**
     * A request for the oldest rows.
     *
     * @param skipped the rows to leave out, in ascending order
     * @param bodiesAfter rows up to this one come without their bodies
     * @param maxBodyBytes rows with larger bodies come without them
     */
    public record Oldest(List<SeqRange> skipped, int limit, long bodiesAfter, int maxBodyBytes) {}

    protected final Tables tables;

    public OutboxSql(Tables tables) {
        this.tables = tables;
    }

    /** Inserts rows, which get ascending numbers. */
    public void insert(Connection connection, List<NewRow> rows) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(tables.sql(INSERT + " " + INSERTED_ROW))) {
            for (NewRow row : rows) {
                Sql.bind(statement, row.values().toArray()).addBatch();
            }
            statement.executeBatch();
        }
    }

    /**
     * Runs the query for the oldest rows. It has {@code %s} in the places of {@code bodiesAfter}, {@code maxBodyBytes},
     * a condition on {@code seq} and the limit.
     */
    public <T> List<T> readOldest(Connection connection, String query, Oldest oldest, Sql.Row<T> reader)
            throws SQLException {
        StringJoiner condition = new StringJoiner(" AND ").setEmptyValue("1 = 1");
        oldest.skipped().forEach(range -> condition.add("seq NOT BETWEEN " + range.first() + " AND " + range.last()));
        return queryUnprepared(
                connection,
                query.formatted(oldest.bodiesAfter(), oldest.maxBodyBytes(), condition, oldest.limit()),
                reader);
    }

    /** Does not prepare, because a plan that was cached while the table was empty would scan a backlog for every batch. */
    public static <T> List<T> queryUnprepared(Connection connection, String sql, Sql.Row<T> row) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            return Sql.readAll(statement.executeQuery(sql), row);
        }
    }

    /** Returns a condition for exactly these rows. */
    public String condition(List<Long> seqs) {
        return "seq IN (" + commas(seqs) + ")";
    }

    public String update(String assignments, List<Long> seqs) {
        return tables.sql("UPDATE {p}outbox") + " SET " + assignments + " WHERE " + condition(seqs);
    }

    public String delete(List<Long> seqs) {
        return tables.sql("DELETE FROM {p}outbox") + " WHERE " + condition(seqs);
    }

    /** Returns the names of the leases that match a LIKE pattern. */
    public List<byte[]> leaseNamesLike(Connection connection, String pattern) throws SQLException {
        String select = tables.sql("SELECT name FROM {p}leases WHERE name LIKE ?");
        return Sql.query(connection, select, row -> row.getBytes(1), (Object) pattern.getBytes(StandardCharsets.UTF_8));
    }

    public static String commas(List<Long> numbers) {
        return numbers.stream().map(String::valueOf).collect(Collectors.joining(","));
    }
}
