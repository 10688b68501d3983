package dev.semel.jdbc.internal.dialect;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.stream.Collectors;

/** The relay's statements that differ between databases by more than a placeholder. The defaults are standard SQL. */
public class OutboxSql {
    protected final Tables tables;

    public OutboxSql(Tables tables) {
        this.tables = tables;
    }

    /** Runs the query for the oldest rows. It has {@code %s} in the place of each value, and all values are numbers. */
    @SuppressWarnings("AnnotateFormatMethod") // The annotation is not a dependency.
    public <T> List<T> readOldest(Connection connection, String query, Sql.Row<T> reader, Object... values)
            throws SQLException {
        return queryUnprepared(connection, query.formatted(values), reader);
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
