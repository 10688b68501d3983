package dev.semel.jdbc.internal.guard;

import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransactionRollbackException;
import java.sql.Types;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes to one of the application's tables on one connection, in standard SQL. A dialect overrides what differs. */
public class TableWriter {
    /** Runs a prepared statement. */
    protected interface Execution<T> {
        T run(PreparedStatement statement) throws SQLException;
    }

    protected final Connection connection;
    protected final DatabaseTraits dialect;
    private final List<Identifier> name;
    private final String quote;
    private final UnaryOperator<String> storedCase;

    /**
     * Makes a writer for a database with its own rules for names.
     *
     * @param name the table's name, after the schema's if one was given
     * @param storedCase changes the case of an unquoted name as the database does
     */
    protected TableWriter(
            Connection connection,
            DatabaseTraits dialect,
            List<Identifier> name,
            String quote,
            UnaryOperator<String> storedCase) {
        this.connection = connection;
        this.dialect = dialect;
        this.name = name;
        this.quote = quote;
        this.storedCase = storedCase;
    }

    public TableWriter(Connection connection, DatabaseTraits dialect, List<Identifier> name) throws SQLException {
        this(connection, dialect, name, "\"", storedCase(connection.getMetaData()));
    }

    private static UnaryOperator<String> storedCase(DatabaseMetaData database) throws SQLException {
        if (database.storesUpperCaseIdentifiers()) {
            return name -> name.toUpperCase(Locale.ROOT);
        }
        return database.storesLowerCaseIdentifiers() ? TableWriter::lowerCase : UnaryOperator.identity();
    }

    /** Fails unless the key is unique in the table. Otherwise every repeated insert would add another row. */
    public void requireUnique(List<Identifier> key) throws SQLException {
        if (!uniqueKeys()
                .contains(key.stream().map(column -> lowerCase(column.name())).collect(Collectors.toSet()))) {
            throw new SQLException(
                    "There is no table " + table() + " with a primary or unique key on exactly " + key
                            + ". Add that key, since nothing else keeps a row from being inserted twice",
                    "42P10");
        }
    }

    /** Inserts the row unless its key exists, and returns whether it did. */
    public boolean insertOnce(ColumnValues key, ColumnValues row) throws SQLException {
        try {
            update(insert(row), row.values());
            return true;
        } catch (SQLException e) {
            if (dialect.reportsDuplicateKey(e) && wasDuplicateOf(key)) {
                return false;
            }
            throw e;
        }
    }

    /** Inserts the row, or sets its other columns if its key exists. The row has at least one other column. */
    public void upsert(ColumnValues key, ColumnValues row) throws SQLException {
        ColumnValues others = row.without(key);
        String update = "UPDATE " + table() + " SET " + each(others, "%s = ?", ", ") + " WHERE " + matching(key);
        if (!insertOnce(key, row) && update(update, others.values(), key.values()) == 0) {
            throw new SQLTransactionRollbackException("Another transaction changed the row. Try again", "40001");
        }
    }

    /** Returns whether a duplicate was of this key. A snapshot may hide the row, but one unique key leaves no doubt. */
    protected boolean wasDuplicateOf(ColumnValues key) throws SQLException {
        return number(selectRow(key), key.values()) != null || uniqueKeys().size() == 1;
    }

    /** Returns the clause that makes a query lock its row and read the latest version. */
    protected String lockingClause() {
        return " FOR UPDATE";
    }

    /** Returns the columns of each unique key, in lower case. */
    protected Collection<Set<String>> uniqueKeys() throws SQLException {
        String schema = name.size() == 2 ? stored(name.get(0)) : connection.getSchema();
        String table = stored(name.get(name.size() - 1));
        return readKeys(connection.getMetaData().getIndexInfo(null, schema, table, true, true), "INDEX_NAME");
    }

    protected static Collection<Set<String>> readKeys(ResultSet rows, String indexColumn) throws SQLException {
        Map<String, Set<String>> keys = new HashMap<>();
        Sql.readAll(
                rows,
                row -> keys.computeIfAbsent(row.getString(indexColumn), index -> new HashSet<>())
                        .add(lowerCase(String.valueOf(row.getString("COLUMN_NAME")))));
        return keys.values();
    }

    protected static String lowerCase(String name) {
        return name.toLowerCase(Locale.ROOT);
    }

    private String stored(Identifier identifier) {
        return identifier.exact() ? identifier.name() : storedCase.apply(identifier.name());
    }

    protected final String quote(Identifier identifier) {
        return quote + stored(identifier) + quote;
    }

    protected final String table() {
        return name.stream().map(this::quote).collect(Collectors.joining("."));
    }

    /** Formats the pattern once for each column, with the column's quoted name as the only argument. */
    protected final String each(ColumnValues columns, String pattern, String separator) {
        return columns.names().stream()
                .map(column -> pattern.formatted(quote(column)))
                .collect(Collectors.joining(separator));
    }

    /** Returns the condition that selects the row with this key. */
    protected final String matching(ColumnValues key) {
        return each(key, "%s = ?", " AND ");
    }

    protected final String selectRow(ColumnValues key) {
        return "SELECT 1 FROM " + table() + " WHERE " + matching(key);
    }

    protected final String insert(ColumnValues row) {
        return "INSERT INTO " + table() + " (" + each(row, "%s", ", ") + ") VALUES (" + each(row, "?", ", ") + ")";
    }

    protected final int update(String sql, List<?>... values) throws SQLException {
        return runOnLatestRows(sql, PreparedStatement::executeUpdate, values);
    }

    /** Returns the number in the query's first row, or null if there is no row. */
    protected final @Nullable Integer number(String sql, List<?>... values) throws SQLException {
        List<Integer> numbers = runOnLatestRows(sql, TableWriter::numbers, values);
        return numbers.isEmpty() ? null : numbers.get(0);
    }

    protected static List<Integer> numbers(PreparedStatement query) throws SQLException {
        return Sql.readAll(query.executeQuery(), row -> row.getInt(1));
    }

    /** Runs a statement that may meet rows that are newer than the transaction's snapshot. */
    protected <T> T runOnLatestRows(String sql, Execution<T> execution, List<?>... values) throws SQLException {
        return run(sql, execution, values);
    }

    protected final <T> T run(String sql, Execution<T> execution, List<?>... values) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            int index = 1;
            for (List<?> some : values) {
                for (Object value : some) {
                    bind(statement, index++, value instanceof Enum<?> constant ? constant.name() : value);
                }
            }
            return execution.run(statement);
        }
    }

    protected void bind(PreparedStatement statement, int index, @Nullable Object value) throws SQLException {
        if (value == null) {
            statement.setNull(index, Types.NULL);
        } else {
            statement.setObject(index, value);
        }
    }
}
