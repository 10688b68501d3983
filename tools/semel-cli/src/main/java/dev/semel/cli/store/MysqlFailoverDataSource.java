package dev.semel.cli.store;

import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.util.List;
import java.util.Properties;
import java.util.logging.Logger;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Connects to one of the hosts of a MySQL or MariaDB URL, and changes to the next when told to. The drivers would
 * always take the first host that answers, even if it is a replica.
 */
final class MysqlFailoverDataSource implements DataSource {
    private static final Pattern SEVERAL_HOSTS =
            Pattern.compile("(jdbc:(?:mysql|mariadb)://)([^/?(=]*,[^/?(=]*)(/.*)", Pattern.DOTALL);

    private final List<String> urls;
    private final Properties properties;
    private volatile int preferred;

    private MysqlFailoverDataSource(List<String> urls, Properties properties) {
        this.urls = urls;
        this.properties = properties;
    }

    /** Returns null unless the URL is a plain list of several MySQL or MariaDB hosts. */
    static @Nullable MysqlFailoverDataSource of(String url, Properties properties) {
        Matcher parts = SEVERAL_HOSTS.matcher(url);
        if (!parts.matches()) {
            return null;
        }
        return new MysqlFailoverDataSource(
                Stream.of(parts.group(2).split(",", -1))
                        .map(host -> parts.group(1) + host + parts.group(3))
                        .toList(),
                properties);
    }

    /** Prefers the host after the one that answered last. */
    synchronized void preferNextHost() {
        preferred = (preferred + 1) % urls.size();
    }

    @Override
    public Connection getConnection() throws SQLException {
        int first = preferred;
        for (int tries = 1, host = first; ; tries++, host = (host + 1) % urls.size()) {
            try {
                Connection connection = DriverManager.getConnection(urls.get(host), properties);
                prefer(first, host);
                return connection;
            } catch (SQLException e) {
                if (tries == urls.size()) {
                    throw e;
                }
            }
        }
    }

    private synchronized void prefer(int expected, int host) {
        if (preferred == expected) {
            preferred = host;
        }
    }

    @Override
    public Connection getConnection(String user, String password) throws SQLException {
        throw new SQLFeatureNotSupportedException("The URL gives the user");
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return null;
    }

    @Override
    public void setLogWriter(PrintWriter writer) {}

    /** The drivers' own {@code connectTimeout} applies. */
    @Override
    public void setLoginTimeout(int seconds) {}

    @Override
    public int getLoginTimeout() {
        return 0;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        throw new SQLException("This data source wraps no other object");
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return false;
    }
}
