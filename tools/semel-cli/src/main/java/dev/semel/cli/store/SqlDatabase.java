package dev.semel.cli.store;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.cli.shell.CommandFailedException;
import dev.semel.cli.shell.UsageException;
import dev.semel.jdbc.JdbcStore;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A store in a database that is reached through a pool.
 *
 * @param given the driver's properties that the user set outside {@code jdbcUrl}
 * @param address the URL without credentials or options
 */
record SqlDatabase(
        String jdbcUrl,
        Map<String, String> defaults,
        Map<String, String> given,
        SemelOptions own,
        @Nullable PostgresSchema schema,
        String address)
        implements StoreLocation {
    /** The store works through one connection, and another for large results. A third can replace either. */
    private static final int POOL_SIZE = 3;

    /** The store refuses a call sooner by itself. This only keeps a silent server from holding a thread for ever. */
    private static final Duration BORROW_TIMEOUT = Duration.ofSeconds(5);

    /** Returns the user's properties, and the defaults for those that the user did not set. */
    Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>(given);
        defaults.forEach(properties::putIfAbsent);
        return properties;
    }

    @Override
    public OpenStore open(boolean create, Optional<Duration> timeout) {
        ConnectionPool pool = connect();
        try {
            JdbcStore store = own.applyTo(JdbcStore.builder(pool), timeout)
                    .createSchema(create)
                    .build();
            return new OpenStore(store, pool::close);
        } catch (RuntimeException e) {
            pool.close();
            if (!create && String.valueOf(e.getMessage()).contains("tables are missing")) {
                throw new CommandFailedException(
                        "There are no " + own.tablePrefix() + "* tables in " + address + ". Check the database's name");
            }
            throw e;
        }
    }

    private ConnectionPool connect() {
        Properties properties = new Properties();
        properties.putAll(properties());
        tryConnection(properties);
        HikariConfig config = new HikariConfig();
        config.setPoolName("semel");
        config.setJdbcUrl(jdbcUrl);
        config.setDataSourceProperties(properties);
        config.setMaximumPoolSize(POOL_SIZE);
        config.setConnectionTimeout(BORROW_TIMEOUT.toMillis());
        config.setInitializationFailTimeout(-1);
        return new ConnectionPool(config, address);
    }

    /** Connects once without the pool, which would take a second longer to fail, and would quote the URL. */
    private void tryConnection(Properties properties) {
        Driver driver;
        try {
            driver = DriverManager.getDriver(jdbcUrl);
        } catch (SQLException e) {
            throw new UsageException(
                    StoreUrl.FLAG + ": No driver takes this jdbc: URL. Check its form. There are drivers for "
                            + String.join(", ", new SchemaCommand.Dialects()));
        }
        Optional<String> problem;
        try (Connection connection = driver.connect(jdbcUrl, properties)) {
            problem = schema == null ? Optional.empty() : schema.problem(connection, own.tablePrefix());
        } catch (SQLException | RuntimeException e) {
            throw new CommandFailedException(ConnectionPool.describeFailure(address, e));
        }
        if (problem.isPresent()) {
            throw new CommandFailedException("Could not open " + address + ". " + problem.get());
        }
    }

    @Override
    public String toString() {
        return address;
    }
}
