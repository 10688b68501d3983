package dev.semel.torture.fault;

import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.SplittableRandom;

/**
 * A SQLite file that the nodes share. It has no server and no network, so its fault is a writer that holds the lock for
 * long.
 */
record FileStorage(Path file) implements Storage {
    private static final int SQLITE_BUSY = 5;

    @Override
    public String urlFor(int node) {
        return directUrl();
    }

    @Override
    public String directUrl() {
        return "jdbc:sqlite:" + file;
    }

    @Override
    public Connection connect() throws SQLException {
        return DriverManager.getConnection(directUrl());
    }

    @Override
    public List<FaultTarget> targets() {
        return List.of(this);
    }

    @Override
    public List<Fault> faults() {
        return List.of(Fault.STORE_LOCK);
    }

    @Override
    public Duration faultInterval() {
        return Duration.ofSeconds(6);
    }

    @Override
    public boolean inject(Fault fault, SplittableRandom random) throws SQLException, InterruptedException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            statement.execute("BEGIN IMMEDIATE");
            Thread.sleep(random.nextLong(300, 2_000));
            return true;
        } catch (SQLException e) {
            if (e.getErrorCode() == SQLITE_BUSY) {
                return false;
            }
            throw e;
        }
    }

    /** The file is deleted with the workspace. */
    @Override
    public void close() {}

    @Override
    public String toString() {
        return "store";
    }
}
