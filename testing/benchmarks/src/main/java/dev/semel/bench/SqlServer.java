package dev.semel.bench;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.testing.PrivateServer;
import dev.semel.testing.Server;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/**
 * A private SQL server with durable commits and a production-sized buffer, and the pools that contenders open on it.
 */
public final class SqlServer implements AutoCloseable {

    /** A benchmark's part on one server. */
    @FunctionalInterface
    public interface Use {
        void of(SqlServer server) throws Exception;
    }

    private static final String POSTGRESQL = "PostgreSQL";
    private static final String MYSQL = "MySQL";

    private final String name;
    private final PrivateServer server;
    private final Network network;
    private final String driverOptions;
    private final List<HikariDataSource> pools = new ArrayList<>();

    private SqlServer(String name, PrivateServer server, Settings settings, String driverOptions) {
        this.name = name;
        this.server = server;
        this.network = new Network(server.endpoint(), settings);
        this.driverOptions = driverOptions;
    }

    public static SqlServer postgresql(Settings settings) {
        return new SqlServer(
                POSTGRESQL,
                PrivateServer.start(Server.POSTGRESQL, "-c", "shared_buffers=4GB", "-c", "max_wal_size=8GB"),
                settings,
                "&reWriteBatchedInserts=true");
    }

    private static SqlServer mysql(Settings settings) {
        return new SqlServer(
                MYSQL,
                PrivateServer.start(Server.MYSQL, "--innodb-buffer-pool-size=2G", "--innodb-redo-log-capacity=1G"),
                settings,
                "&useLocalSessionState=true&allowMultiQueries=true&rewriteBatchedStatements=true&cachePrepStmts=true");
    }

    /** Starts, uses and stops PostgreSQL and then MySQL, or the one that the settings choose. */
    public static void each(Settings settings, Use use) throws Exception {
        if (settings.includesServer(POSTGRESQL)) {
            try (SqlServer server = postgresql(settings)) {
                use.of(server);
            }
        }
        if (settings.includesServer(MYSQL)) {
            try (SqlServer server = mysql(settings)) {
                use.of(server);
            }
        }
    }

    public String name() {
        return name;
    }

    public boolean isPostgresql() {
        return server.endpoint().server() == Server.POSTGRESQL;
    }

    /** With the driver options that every contender gets. */
    public String jdbcUrl() {
        return plainJdbcUrl() + driverOptions;
    }

    /** With the driver's defaults, as most applications have it. */
    public String plainJdbcUrl() {
        return network.endpoint().jdbcUrl();
    }

    /** Opens a pool that closes with the server. */
    public HikariDataSource pool(int size) {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(jdbcUrl());
        config.setMaximumPoolSize(size);
        HikariDataSource pool = new HikariDataSource(config);
        pools.add(pool);
        return pool;
    }

    public void execute(String... statements) throws SQLException {
        try (Connection connection = server.endpoint().connect();
                Statement statement = connection.createStatement()) {
            for (String sql : statements) {
                statement.execute(sql);
            }
        }
    }

    /** Gathers a table's statistics. Without them, a plan that is cached early may scan the table. */
    public void analyze(String table) throws SQLException {
        execute((isPostgresql() ? "VACUUM ANALYZE " : "ANALYZE TABLE ") + table);
    }

    /** The first column of the query's first row. */
    public long number(String query) throws SQLException {
        try (Connection connection = server.endpoint().connect();
                Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getLong(1);
        }
    }

    /** Fails the benchmark unless a contender's table shows all the work that was counted for it. */
    public void expectRows(String table, long expected) throws SQLException {
        long rows = number("SELECT count(*) FROM " + table);
        if (rows != expected) {
            throw new IllegalStateException(name + " has " + rows + " rows in " + table + ", not " + expected + ".");
        }
    }

    @Override
    public void close() {
        pools.forEach(HikariDataSource::close);
        network.close();
        server.close();
    }
}
