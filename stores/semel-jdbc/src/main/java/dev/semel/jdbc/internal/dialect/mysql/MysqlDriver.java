package dev.semel.jdbc.internal.dialect.mysql;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Properties;
import java.util.regex.Pattern;

/** What the driver behind a connection to MySQL or MariaDB does by itself. */
final class MysqlDriver {
    private static final Pattern ONE_HOST = Pattern.compile("jdbc:mysql://[^,/?]*([/?].*)?");

    private MysqlDriver() {}

    /**
     * Returns whether turning auto-commit on is as good as a commit. That is known only of MySQL's own driver, with one
     * server and no reconnecting. Otherwise a driver may watch for the COMMIT to repeat a transaction or choose its next
     * server, or may send the setting on a new connection, where it succeeds and commits nothing.
     */
    static boolean commitsByAutoCommit(Connection connection) throws SQLException {
        DatabaseMetaData driver = connection.getMetaData();
        return driver.getDriverName().equals("MySQL Connector/J")
                && ONE_HOST.matcher(String.valueOf(driver.getURL())).matches()
                && !mayReconnect(connection);
    }

    /** The option need not be in the URL, and the driver is no dependency of this module. */
    private static boolean mayReconnect(Connection connection) {
        try {
            ClassLoader loader = connection.unwrap(Connection.class).getClass().getClassLoader();
            Class<?> type = Class.forName("com.mysql.cj.MysqlConnection", false, loader);
            Properties options = (Properties) type.getMethod("getProperties").invoke(connection.unwrap(type));
            return options.stringPropertyNames().stream()
                    .filter(name -> name.equalsIgnoreCase("autoReconnect"))
                    .anyMatch(name -> !options.getProperty(name).equalsIgnoreCase("false"));
        } catch (ReflectiveOperationException | SQLException e) {
            return true;
        }
    }
}
