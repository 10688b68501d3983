package dev.semel.jdbc.internal.guard;

import dev.semel.jdbc.Dialect;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** Reads a table's unique keys, in the databases whose inserts cannot name the one they mean. */
public final class UniqueKeys {
    private static final String NO_SUCH_KEY = "42P10";

    private UniqueKeys() {}

    /** Without the key, every repeat would insert another row. PostgreSQL and SQLite refuse that by themselves. */
    public static void require(TableWriter target, List<Identifier> key) throws SQLException {
        Set<String> wanted = key.stream().map(column -> lower(column.name())).collect(Collectors.toSet());
        if ((target.isInnoDb() || target.dialect == Dialect.H2) && !of(target).contains(wanted)) {
            throw new SQLException(
                    "There is no table " + target.table() + " with a primary or unique key on exactly " + key
                            + ". Add that key, since nothing else keeps a row from being inserted twice",
                    NO_SUCH_KEY);
        }
    }

    /** The columns of each unique key, in lower case. */
    static Collection<Set<String>> of(TableWriter target) throws SQLException {
        if (target.isInnoDb()) {
            return target.run(
                    "SHOW INDEX FROM " + target.table() + " WHERE Non_unique = 0",
                    show -> read(show.executeQuery(), "Key_name"));
        }
        List<String> name = target.storedName();
        String schema = name.size() == 2 ? name.get(0) : target.connection.getSchema();
        return read(
                target.connection.getMetaData().getIndexInfo(null, schema, name.get(name.size() - 1), true, true),
                "INDEX_NAME");
    }

    private static Collection<Set<String>> read(ResultSet rows, String indexName) throws SQLException {
        try (rows) {
            Map<String, Set<String>> keys = new HashMap<>();
            while (rows.next()) {
                keys.computeIfAbsent(rows.getString(indexName), index -> new HashSet<>())
                        .add(lower(String.valueOf(rows.getString("COLUMN_NAME"))));
            }
            return keys.values();
        }
    }

    private static String lower(String name) {
        return name.toLowerCase(Locale.ROOT);
    }
}
