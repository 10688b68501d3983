package dev.semel.jdbc.internal.dialect.postgresql;

import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes PostgreSQL's driver skip a host that is not the primary. Given several hosts, the driver takes the first that
 * it does not remember as down, so a pool would otherwise replace each bad connection with another to the same host.
 *
 * <p>The driver has no API for this, so this class uses reflection. The driver forgets after {@code
 * hostRecheckSeconds}, and still uses the host if no other works.
 */
public final class PostgresHosts {
    private static final Logger log = LoggerFactory.getLogger(PostgresHosts.class);
    private static final Pattern SEVERAL = Pattern.compile("jdbc:postgresql://[^/?]*,");

    private PostgresHosts() {}

    /** Does nothing unless the connection is that driver's, and its URL names several hosts. */
    public static void avoid(Connection connection) {
        try {
            if (!SEVERAL.matcher(String.valueOf(connection.getMetaData().getURL()))
                    .lookingAt()) {
                return;
            }
            ClassLoader driver = connection.unwrap(Connection.class).getClass().getClassLoader();
            Class<?> base = Class.forName("org.postgresql.core.BaseConnection", false, driver);
            Method getExecutor = base.getMethod("getQueryExecutor");
            Method getHost = getExecutor.getReturnType().getMethod("getHostSpec");
            Class<?> status = Class.forName("org.postgresql.hostchooser.HostStatus", true, driver);
            Class.forName("org.postgresql.hostchooser.GlobalHostStatusTracker", true, driver)
                    .getMethod("reportHostStatus", getHost.getReturnType(), status)
                    .invoke(
                            null,
                            getHost.invoke(getExecutor.invoke(connection.unwrap(base))),
                            status.getField("ConnectFail").get(null));
        } catch (SQLException | ReflectiveOperationException | RuntimeException e) {
            log.debug("Could not tell the driver to avoid a host", e);
        }
    }
}
