package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.RecordId;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Statements that go to PostgreSQL in one round trip. After an error the rest are skipped. */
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

    /** Adds the statement unless it has no rows. The other parameters follow those of the rows. */
    <T> void query(PostgresRows<T> statement, Collection<T> rows, Sql.Row<?> reader, Object... parameters)
            throws SQLException {
        if (!rows.isEmpty()) {
            values.addAll(PostgresRows.values(connection, statement.columns, rows));
            query(statement.sql(rows.size()), reader, parameters);
        }
    }

    /** Sends the statements, and passes the rows of each to its reader. */
    void run() throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql.toString())) {
            readResults(statement, Sql.bind(statement, values.toArray()).execute());
        }
    }

    /** Runs a script that starts with BEGIN, or is one statement, and commits it in the same round trip. */
    void runAndCommit() throws SQLException {
        boolean begun = readers.size() > 1;
        try (PreparedStatement statement = connection.prepareStatement(begun ? sql + ";\nCOMMIT" : sql.toString())) {
            Sql.bind(statement, values.toArray());
            boolean hasRows;
            try {
                hasRows = statement.execute();
            } catch (SQLException e) {
                if (begun) {
                    Sql.rollBackAfter(e, connection);
                }
                throw PostgresTimeline.explain(e);
            }
            SqlFailure.runAfterWrite(() -> readResults(statement, hasRows));
        }
    }

    private void readResults(PreparedStatement statement, boolean firstHasRows) throws SQLException {
        boolean hasRows = firstHasRows;
        for (Sql.Row<?> reader : readers) {
            if (hasRows) {
                Sql.readAll(statement.getResultSet(), reader);
            }
            hasRows = statement.getMoreResults();
        }
    }

    Array ids(Stream<RecordId> ids) throws SQLException {
        return connection.createArrayOf("bytea", ids.map(RecordId::bytes).toArray(byte[][]::new));
    }
}
