package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.Write;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Statements that go to PostgreSQL in one round trip, inside a transaction. After an error the rest are skipped. */
public final class PostgresScript {
    private final Connection connection;
    private final StringJoiner sql = new StringJoiner(";\n");
    private final List<@Nullable Object> values = new ArrayList<>();
    private final List<Sql.Row<?>> readers = new ArrayList<>();

    public PostgresScript(Connection connection) {
        this.connection = connection;
    }

    public PostgresScript add(String statement, @Nullable Object... parameters) {
        return query(statement, row -> true, parameters);
    }

    PostgresScript query(String statement, Sql.Row<?> reader, @Nullable Object... parameters) {
        sql.add(statement);
        readers.add(reader);
        Collections.addAll(values, parameters);
        return this;
    }

    public void run() throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.toString())) {
            boolean hasRows = Sql.bind(statement, values.toArray()).execute();
            for (Sql.Row<?> reader : readers) {
                if (hasRows) {
                    Sql.readAll(statement.getResultSet(), reader);
                }
                hasRows = statement.getMoreResults();
            }
        }
    }

    Array ids(Collection<Write> writes) throws SQLException {
        return bytes(writes, write -> write.id().bytes());
    }

    Array bytes(Collection<Write> writes, Function<Write, byte[]> column) throws SQLException {
        return connection.createArrayOf("bytea", writes.stream().map(column).toArray(byte[][]::new));
    }

    Array longs(Collection<Write> writes, Function<Write, @Nullable Long> column) throws SQLException {
        return connection.createArrayOf("int8", writes.stream().map(column).toArray(Long[]::new));
    }
}
