package dev.semel.jdbc.internal.dialect.mysql;

import dev.semel.jdbc.internal.sql.ConnectionPools;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Properties;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Recognizes a connection that keeps one session for life. Others may connect again inside a call, and hide it. */
final class MysqlDriver {
    static final String CONNECTOR_J = "com.mysql.cj.jdbc.ConnectionImpl";
    private static final String MARIADB = "org.mariadb.jdbc.Connection";

    private MysqlDriver() {}

    /** Returns Connector/J's own connection, unless it may connect again inside a call. A failover mode wraps it. */
    static @Nullable Connection plainConnectorJ(Connection connection) {
        Connection driver = ConnectionPools.driverConnection(connection, CONNECTOR_J);
        try {
            return driver != null
                            && driver.getClass().getMethod("getProperties").invoke(driver) instanceof Properties options
                            && Stream.of("autoReconnect", "autoReconnectForPools")
                                    .allMatch(name ->
                                            options.getProperty(name, "false").equalsIgnoreCase("false"))
                    ? driver
                    : null;
        } catch (ReflectiveOperationException unknownVersion) {
            return null;
        }
    }

    /** In its failover modes, which the URL's scheme names, the driver connects again inside the call that fails. */
    static boolean isPlainMariadb(Connection connection) throws SQLException {
        Connection driver = ConnectionPools.driverConnection(connection, MARIADB);
        return driver != null && driver.getMetaData().getURL().startsWith("jdbc:mariadb://");
    }
}
