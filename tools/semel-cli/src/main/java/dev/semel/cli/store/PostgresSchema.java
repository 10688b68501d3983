package dev.semel.cli.store;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The schema that a URL asks PostgreSQL for.
 *
 * @param path the value of {@code search_path}
 * @param translated whether the URL names it in a way that the driver does not know. Release 0.1.0 ignored such
 *     an option, so it may have created its tables in another schema
 */
record PostgresSchema(String path, boolean translated) {
    private static final String DRIVER_PROPERTY = "currentSchema";

    private static final String TABLES_IN_ANOTHER_SCHEMA = """
            SELECT schemaname FROM pg_catalog.pg_tables
            WHERE tablename = ? AND schemaname IN ('public', current_user) AND to_regclass(tablename) IS NULL
            """;

    /** Returns null if the URL names no schema. */
    static @Nullable PostgresSchema of(Map<String, String> options, Map<String, String> properties) {
        String path = properties.get(DRIVER_PROPERTY);
        return path == null ? null : new PostgresSchema(path, !options.containsKey(DRIVER_PROPERTY));
    }

    /** Returns the reason why the connection must not be used, if there is one. */
    Optional<String> problem(Connection connection, String tablePrefix) throws SQLException {
        // The server skips a schema that is missing or forbidden, and PgBouncer can be told to drop the setting.
        String current = connection.getSchema();
        if (current == null || !includes(current)) {
            return Optional.of("The connection is not in the schema that the URL names. Create the schema and grant its"
                    + " use. Behind a pooler that drops the option, set the role's search_path");
        }
        if (!translated) {
            return Optional.empty();
        }
        try (PreparedStatement query = connection.prepareStatement(TABLES_IN_ANOTHER_SCHEMA)) {
            query.setString(1, tablePrefix + "records");
            ResultSet other = query.executeQuery();
            return other.next()
                    ? Optional.of("The " + tablePrefix + "* tables are in the schema " + other.getString(1) + ", not in"
                            + " the one that the URL names, so their keys would be forgotten. Remove the option, or"
                            + " move each table with ALTER TABLE ... SET SCHEMA. If they are another store's, call the"
                            + " option " + DRIVER_PROPERTY)
                    : Optional.empty();
        }
    }

    private boolean includes(String schema) {
        return path.contains("$user")
                || path.contains('"' + schema.replace("\"", "\"\"") + '"')
                || Stream.of(path.split(",", -1)).anyMatch(name -> name.strip().equalsIgnoreCase(schema));
    }
}
