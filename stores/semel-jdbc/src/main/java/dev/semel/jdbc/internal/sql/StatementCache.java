package dev.semel.jdbc.internal.sql;

import dev.semel.store.RecordId;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One connection's prepared statements. Some drivers cache none, and preparing one can cost several times as much as
 * running it. Not thread-safe.
 */
public final class StatementCache implements AutoCloseable {
    private final Connection connection;
    private final Map<String, PreparedStatement> prepared = new HashMap<>();

    public StatementCache(Connection connection) {
        this.connection = connection;
    }

    public PreparedStatement get(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        if (statement == null) {
            statement = connection.prepareStatement(sql);
            prepared.put(sql, statement);
        }
        return statement;
    }

    /** Runs a write once for each item, and returns the ids of those whose record it changed. */
    public <T> List<RecordId> write(
            String sql, Collection<T> items, Function<T, RecordId> id, Function<T, @Nullable Object[]> values)
            throws SQLException {
        if (items.isEmpty()) {
            return List.of();
        }
        PreparedStatement statement = get(sql);
        for (T item : items) {
            Sql.bind(statement, values.apply(item)).addBatch();
        }
        int[] counts = statement.executeBatch();
        List<RecordId> changed = new ArrayList<>(counts.length);
        int next = 0;
        for (T item : items) {
            if (counts[next++] > 0) {
                changed.add(id.apply(item));
            }
        }
        return changed;
    }

    /** Closes all statements. The cache stays usable, and prepares them again when they are needed. */
    @Override
    public void close() throws SQLException {
        List<PreparedStatement> all = List.copyOf(prepared.values());
        prepared.clear();
        for (PreparedStatement statement : all) {
            statement.close();
        }
    }
}
