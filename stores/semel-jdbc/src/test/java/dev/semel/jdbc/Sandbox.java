package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.internal.batch.WorkerConnection;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.dialect.StandardDialect;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import dev.semel.testkit.Relay;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.UUID;
import java.util.function.Consumer;
import javax.sql.DataSource;

/** A database that one test has to itself. Closing it closes all that was opened through it, last first. */
public final class Sandbox implements AutoCloseable {
    /** For tests that are not about time-outs, so that a loaded machine cannot fail them. */
    public static final Duration LONG_TIMEOUT = Duration.ofSeconds(60);

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private String url;
    private Database database;
    private SqlDialect dialect;

    private Sandbox(String url) {
        this.url = url;
    }

    public static Sandbox on(Server server) {
        Database database = server.freshDatabase();
        Sandbox sandbox = new Sandbox(database.jdbcUrl());
        sandbox.database = sandbox.own(database);
        return sandbox;
    }

    public static Sandbox at(String url) {
        return new Sandbox(url);
    }

    public static Sandbox sqlite() {
        try {
            Path file = Files.createTempFile("semel", ".db");
            Sandbox sandbox = new Sandbox("jdbc:sqlite:" + file + "?journal_mode=WAL&busy_timeout=30000");
            sandbox.own(() -> Files.delete(file));
            sandbox.connect().close();
            return sandbox;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public static Sandbox h2() {
        Sandbox sandbox = new Sandbox("jdbc:h2:mem:" + UUID.randomUUID());
        sandbox.connect(); // The database lives as long as this connection.
        return sandbox;
    }

    /** H2 with none of its own dialect. The default dialect cannot shorten lock waits, so the URL does. */
    public static Sandbox h2InStandardSql() {
        Sandbox sandbox = h2().with(";LOCK_TIMEOUT=10");
        sandbox.dialect = new StandardDialect();
        return sandbox;
    }

    /** Starts to configure a store with this database's dialect. */
    public JdbcStore.Builder builder(DataSource dataSource) {
        JdbcStore.Builder builder = JdbcStore.builder(dataSource);
        return dialect == null ? builder : builder.dialect(dialect).assumeDurable(true);
    }

    public String url() {
        return url;
    }

    public Database database() {
        return database;
    }

    /** Appends to the URL of the connections to come. */
    public Sandbox with(String options) {
        url += options;
        return this;
    }

    /** Reaches the server through the driver of this name. */
    public Sandbox withDriver(String scheme, String options) {
        url = "jdbc:%s://%s:%d/%s?user=%s&password=%s%s"
                .formatted(
                        scheme,
                        database.host(),
                        database.port(),
                        database.name(),
                        database.user(),
                        database.password(),
                        options);
        return this;
    }

    /** Sends the connections to come through a relay. */
    public Relay relay() {
        Relay relay = own(Relay.to(database.host(), database.port()));
        url = url.replace(":" + database.port() + "/", ":" + relay.port() + "/");
        return relay;
    }

    public HikariDataSource pool(int size) {
        return pool(size, config -> {});
    }

    public HikariDataSource pool(int size, Consumer<HikariConfig> settings) {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(0);
        settings.accept(config);
        return own(new HikariDataSource(config));
    }

    /** Starts to configure a store that holds its connection as the terms say. */
    public static JdbcStore.Builder builder(DataSource dataSource, WorkerConnection.HoldPolicy holdPolicy) {
        return JdbcStore.builder(dataSource).holdPolicy(holdPolicy);
    }

    public static dev.semel.jdbc.internal.store.Database databaseOf(JdbcStore store) {
        return store.database();
    }

    public static Tables tablesOf(JdbcStore store) {
        return store.database().tables();
    }

    /** A node with a pool of its own. */
    public JdbcStore store() {
        return store(pool(2));
    }

    public JdbcStore store(DataSource dataSource) {
        return own(builder(dataSource).timeout(LONG_TIMEOUT).build());
    }

    /** A store that starts with no connection, so that blocking the data source holds up what is submitted to it. */
    public JdbcStore store(BlockingDataSource source) {
        return own(JdbcStore.builder(source.dataSource)
                .holdPolicy(WorkerConnection.HoldPolicy.BRIEF)
                .timeout(LONG_TIMEOUT)
                .build());
    }

    public Connection connect() {
        try {
            return own(DriverManager.getConnection(url));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    public void execute(String... statements) throws SQLException {
        try (Connection connection = connect()) {
            for (String statement : statements) {
                Sql.execute(connection, statement);
            }
        }
    }

    public long number(String query) throws SQLException {
        try (Connection connection = connect()) {
            return Sql.one(connection, query, row -> row.getLong(1));
        }
    }

    public synchronized <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public synchronized void close() {
        while (!opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
