package dev.semel.cli.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.internal.Causes;
import java.net.UnknownHostException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/**
 * A pool that logs why it cannot connect, once for each reason, since the store knows only that no connection came.
 * When the store evicts a connection, which means that its server is not the primary, the pool tries another host.
 */
final class ConnectionPool extends HikariDataSource {
    private static final Logger LOG = Logger.getLogger(ConnectionPool.class.getName());

    private final @Nullable MysqlFailoverDataSource hosts;
    private final String address;
    private final AtomicReference<String> lastWarning = new AtomicReference<>("");

    ConnectionPool(HikariConfig config, String address) {
        this(config, MysqlFailoverDataSource.of(config.getJdbcUrl(), config.getDataSourceProperties()), address);
    }

    private ConnectionPool(HikariConfig config, @Nullable MysqlFailoverDataSource hosts, String address) {
        super(withHosts(hosts, config));
        this.hosts = hosts;
        this.address = address;
    }

    private static HikariConfig withHosts(@Nullable MysqlFailoverDataSource hosts, HikariConfig config) {
        if (hosts != null) {
            config.setDataSource(hosts);
        }
        return config;
    }

    @Override
    public void evictConnection(Connection connection) {
        if (hosts != null) {
            hosts.preferNextHost();
        }
        super.evictConnection(connection);
        getHikariPoolMXBean().softEvictConnections();
    }

    @Override
    public Connection getConnection() throws SQLException {
        try {
            Connection connection = super.getConnection();
            lastWarning.set("");
            return connection;
        } catch (SQLException e) {
            String warning = describeFailure(address, e);
            if (!isClosed() && !warning.equals(lastWarning.getAndSet(warning))) {
                LOG.warning(warning);
            }
            throw e;
        }
    }

    /** Describes the innermost cause, which is the one that says "Connection refused" or "Access denied". */
    static String describeFailure(String address, Throwable failure) {
        Throwable cause = Causes.chain(failure.getCause())
                .takeWhile(inner -> inner.getMessage() != null)
                .reduce(failure, (outer, inner) -> inner);
        String reason = cause instanceof UnknownHostException
                ? "There is no such host"
                : Objects.requireNonNullElse(cause.getMessage(), "")
                        .lines()
                        .findFirst()
                        .orElse(cause.toString());
        return "Could not connect to " + address + ": " + reason;
    }
}
