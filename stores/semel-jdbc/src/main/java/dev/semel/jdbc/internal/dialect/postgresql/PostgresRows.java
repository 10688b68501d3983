package dev.semel.jdbc.internal.dialect.postgresql;

import static java.util.stream.Collectors.joining;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL statement over any number of rows, in two texts that the server plans once each. Several rows travel as
 * an array for each column, and one row as plain values, which cost the server less.
 */
final class PostgresRows<T> {
    /** A column's type, and how to get its value from a row. */
    record Column<T>(String type, IntFunction<Object[]> newArray, Function<T, ? extends @Nullable Object> value) {}

    /** A record's id, stamp, term, header and payload. */
    static final List<Column<Write>> RECORD_COLUMNS = List.of(
            bytes(write -> write.id().bytes()),
            longs(Write::stamp),
            longs(RecordRows::term),
            bytes(Write::header),
            bytes(Write::requirePayload));

    final List<Column<T>> columns;
    private final String forOne;
    private final String forMany;

    /**
     * The statement has {@code %s} in the place of the query that gives the rows. It may have a second after {@code id
     * =}, for a parameter that {@link #ids} gives.
     */
    PostgresRows(String statement, List<Column<T>> columns) {
        this.columns = columns;
        forOne = statement.formatted("SELECT " + parameters(columns, ""), "?::bytea");
        forMany = statement.formatted("SELECT * FROM unnest(" + parameters(columns, "[]") + ")", "ANY (?::bytea[])");
    }

    private static <T> String parameters(List<Column<T>> columns, String suffix) {
        return columns.stream().map(column -> "?::" + column.type() + suffix).collect(joining(", "));
    }

    static <T> Column<T> bytes(Function<T, byte[]> value) {
        return new Column<>("bytea", byte[][]::new, value);
    }

    static <T> Column<T> longs(Function<T, @Nullable Long> value) {
        return new Column<>("int8", Long[]::new, value);
    }

    static <T> Column<T> booleans(Function<T, Boolean> value) {
        return new Column<>("bool", Boolean[]::new, value);
    }

    /** Returns {@link #RECORD_COLUMNS} and the record's lock key. */
    static List<Column<Write>> claimColumns(Tables tables) {
        List<Column<Write>> columns = new ArrayList<>(RECORD_COLUMNS);
        columns.add(longs(write -> tables.lockKey(write.id())));
        return columns;
    }

    String sql(int rows) {
        return rows == 1 ? forOne : forMany;
    }

    /** Returns the rows' ids as one parameter: a plain value for one row, and otherwise an array. */
    static <T> Object ids(Connection connection, Collection<T> rows, Function<T, RecordId> id) throws SQLException {
        return Objects.requireNonNull(values(
                        connection, List.of(bytes(row -> id.apply(row).bytes())), rows)
                .get(0));
    }

    /** Returns one parameter for each column: a plain value for one row, and an array for several. */
    static <T> List<@Nullable Object> values(Connection connection, List<Column<T>> columns, Collection<T> rows)
            throws SQLException {
        List<@Nullable Object> values = new ArrayList<>();
        for (Column<T> column : columns) {
            @Nullable Object[] cells = column.newArray().apply(rows.size());
            int index = 0;
            for (T row : rows) {
                cells[index++] = column.value().apply(row);
            }
            values.add(cells.length == 1 ? cells[0] : connection.createArrayOf(column.type(), cells));
        }
        return values;
    }
}
