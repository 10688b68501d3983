package dev.semel.cli.store;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.cli.shell.Failure;
import dev.semel.cli.shell.Misuse;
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
        String driver,
        String jdbcUrl,
        Map<String, String> given,
        SemelOptions own,
        @Nullable PostgresSchema schema,
        String address)
        implements StoreLocation {
    static final String DEFAULT_PREFIX = "semel_";

    /** The store works through one connection, and another for large results. The third is to replace either. */
    private static final int POOL_SIZE = 3;

    /** The store refuses a call sooner by itself. These only keep a silent server from holding a thread for ever. */
    private static final Duration CONNECT = Duration.ofSeconds(10);

    private static final Duration BORROW = Duration.ofSeconds(5);
    private static final Duration READ = Duration.ofSeconds(30);

    /** The user's properties, and Semel's for whatever they leave open. */
    Map<String, String> properties() {
        Map<String, String> properties = new HashMap<>(given);
        defaults().forEach(properties::putIfAbsent);
        return properties;
    }

    private Map<String, String> defaults() {
        return switch (driver) {
            case "postgresql" ->
                Map.of(
                        "ApplicationName",
                        "semel",
                        "tcpKeepAlive",
                        "true",
                        "connectTimeout",
                        String.valueOf(CONNECT.toSeconds()),
                        "socketTimeout",
                        String.valueOf(READ.toSeconds()));
            case "mysql", "mariadb" ->
                Map.of(
                        "allowMultiQueries",
                        "true",
                        "useLocalSessionState",
                        "true",
                        "connectTimeout",
                        String.valueOf(CONNECT.toMillis()),
                        "socketTimeout",
                        String.valueOf(READ.toMillis()));
            default -> Map.of();
        };
    }

    @Override
    public OpenStore open(boolean create, @Nullable Duration timeout) {
        ConnectionPool pool = connect();
        try {
            JdbcStore store = own.applyTo(JdbcStore.builder(pool), timeout)
                    .createSchema(create)
                    .build();
            return new OpenStore(store, pool::close);
        } catch (RuntimeException e) {
            pool.close();
            if (!create && String.valueOf(e.getMessage()).contains("tables are missing")) {
                throw new Failure(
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
        config.setConnectionTimeout(BORROW.toMillis());
        config.setInitializationFailTimeout(-1);
        return new ConnectionPool(config, address);
    }

    /** The pool would take a second longer to fail, and quote the URL. */
    private void tryConnection(Properties properties) {
        Driver taker;
        try {
            taker = DriverManager.getDriver(jdbcUrl);
        } catch (SQLException e) {
            throw new Misuse(StoreUrl.FLAG + ": No driver takes this jdbc: URL. Check its form; there are drivers for"
                    + " PostgreSQL, MySQL, MariaDB, SQLite and H2");
        }
        Optional<String> objection;
        try (Connection connection = taker.connect(jdbcUrl, properties)) {
            objection = schema == null ? Optional.empty() : schema.objection(connection, own.tablePrefix());
        } catch (SQLException | RuntimeException e) {
            throw new Failure(ConnectionPool.complaint(address, e));
        }
        if (objection.isPresent()) {
            throw new Failure("Could not open " + address + ". " + objection.get());
        }
    }

    @Override
    public String toString() {
        return address;
    }
}
