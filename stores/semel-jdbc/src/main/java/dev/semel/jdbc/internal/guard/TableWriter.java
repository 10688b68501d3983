package dev.semel.jdbc.internal.guard;

import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.guard.Columns;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** A table on a connection: how that database spells names and takes values. */
public final class TableWriter {
    public interface Use<T> {
        T of(PreparedStatement statement) throws SQLException;
    }

    /** Without this, MariaDB rolls the whole transaction back when a statement meets a row newer than its snapshot. */
    private static final String SEE_LATEST = "SET STATEMENT innodb_snapshot_isolation = OFF FOR ";

    private static final int UNKNOWN_VARIABLE = 1193;

    public final Connection connection;
    final Dialect dialect;
    private final List<Identifier> name;
    private final boolean foldsUp;
    private final boolean foldsDown;

    public TableWriter(Connection connection, List<Identifier> name) throws SQLException {
        this.connection = connection;
        this.name = name;
        dialect = Dialect.of(connection);
        foldsUp = dialect == Dialect.H2 && connection.getMetaData().storesUpperCaseIdentifiers();
        foldsDown = dialect == Dialect.POSTGRESQL
                || (dialect == Dialect.H2 && connection.getMetaData().storesLowerCaseIdentifiers());
    }

    boolean isInnoDb() {
        return dialect == Dialect.MYSQL || dialect == Dialect.MARIADB;
    }

    public String table() {
        return name.stream().map(this::quote).collect(Collectors.joining("."));
    }

    /** The schema's name, if one was given, and the table's, as the catalogue has them. */
    List<String> storedName() {
        return name.stream().map(part -> part.folded(foldsUp, foldsDown)).toList();
    }

    /** SQLite reads a misspelt name in double quotes as a string, so it gets back quotes. */
    String quote(Identifier identifier) {
        String quote = dialect == Dialect.POSTGRESQL || dialect == Dialect.H2 ? "\"" : "`";
        return quote + identifier.folded(foldsUp, foldsDown) + quote;
    }

    String list(Columns columns) {
        return each(columns, "%s", ", ");
    }

    /** The condition that picks the row with this key. */
    public String matching(Columns key) {
        return each(key, "%s = ?", " AND ");
    }

    /** The pattern for each column, with its quoted name as the one argument. */
    String each(Columns columns, String pattern, String separator) {
        return columns.names().stream()
                .map(column -> pattern.formatted(quote(column)))
                .collect(Collectors.joining(separator));
    }

    static String marks(int count) {
        return String.join(", ", Collections.nCopies(count, "?"));
    }

    void execute(String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    int update(String sql, List<?>... values) throws SQLException {
        return onLatest(sql, PreparedStatement::executeUpdate, values);
    }

    /** The number in the first row, or null if there is none. */
    @Nullable
    public Integer number(String sql, List<?>... values) throws SQLException {
        List<Integer> numbers = onLatest(sql, TableWriter::numbers, values);
        return numbers.isEmpty() ? null : numbers.get(0);
    }

    public static List<Integer> numbers(PreparedStatement query) throws SQLException {
        try (ResultSet rows = query.executeQuery()) {
            List<Integer> numbers = new ArrayList<>();
            while (rows.next()) {
                numbers.add(rows.getInt(1));
            }
            return numbers;
        }
    }

    private <T> T onLatest(String sql, Use<T> use, List<?>... values) throws SQLException {
        if (dialect == Dialect.MARIADB) {
            try {
                return run(SEE_LATEST + sql, use, values);
            } catch (SQLException e) {
                if (e.getErrorCode() != UNKNOWN_VARIABLE) {
                    throw e;
                }
            }
        }
        return run(sql, use, values);
    }

    public <T> T run(String sql, Use<T> use, List<?>... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            int index = 1;
            for (List<?> some : values) {
                for (Object value : some) {
                    bind(statement, index++, value instanceof Enum<?> constant ? constant.name() : value);
                }
            }
            return use.of(statement);
        }
    }

    private void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value == null) {
            statement.setNull(index, Types.NULL);
        } else if (value instanceof String && dialect == Dialect.POSTGRESQL) {
            // Untyped, like a literal, so that it also fits an enum, uuid or json column.
            statement.setObject(index, value, Types.OTHER);
        } else {
            statement.setObject(index, value);
        }
    }
}
