package dev.semel.bench.gateway;

import dev.semel.testing.Child;
import dev.semel.testing.Ports;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** {@code ./semel proxy} on a SQL store, with every default. */
final class SemelProxy implements AutoCloseable {
    private final int port = Ports.free();
    private final String jdbcUrl;
    private final Child process;

    SemelProxy(Path launcher, String jdbcUrl, Nginx upstream) {
        this.jdbcUrl = jdbcUrl;
        process = Child.start(
                "semel proxy",
                new ProcessBuilder(
                        launcher.toString(),
                        "proxy",
                        "--upstream=http://127.0.0.1:" + upstream.port(),
                        "--listen=127.0.0.1:" + port,
                        "--store=" + jdbcUrl.replace("jdbc:sqlite:", "sqlite:")));
        process.awaitLine("http://127.0.0.1:" + port);
    }

    int port() {
        return port;
    }

    /** Lets the gateway finish and stop, and counts the completed records in its store. */
    long stopAndCountRecords() throws SQLException {
        process.terminate();
        process.awaitExit();
        try (Connection connection = DriverManager.getConnection(jdbcUrl);
                Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("SELECT count(*) FROM semel_records WHERE completed = TRUE")) {
            count.next();
            return count.getLong(1);
        }
    }

    @Override
    public void close() {
        process.close();
    }
}
