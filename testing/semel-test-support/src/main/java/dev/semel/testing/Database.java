package dev.semel.testing;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** A database that one test has to itself on a shared SQL server. */
public final class Database extends Endpoint implements AutoCloseable {
    private static final int MYSQL_UNKNOWN_SESSION = 1094;

    private final Endpoint shared;
    private final String name;

    private Database(Endpoint shared, String name) {
        super(shared.database(name));
        this.shared = shared;
        this.name = name;
    }

    static Database createOn(Endpoint shared) {
        String name = "test_" + UUID.randomUUID().toString().replace("-", "");
        try (Connection connection = shared.connect();
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE DATABASE " + name);
        } catch (SQLException e) {
            throw new IllegalStateException("Could not create a database on " + shared, e);
        }
        return new Database(shared, name);
    }

    public String name() {
        return name;
    }

    /** Drops the database, and ends the sessions that are still in it. */
    @Override
    public void close() {
        try (Connection connection = shared.connect();
                Statement statement = connection.createStatement()) {
            if (server() == Server.POSTGRESQL || server() == Server.PGBOUNCER) {
                statement.execute("DROP DATABASE IF EXISTS " + name + " WITH (FORCE)");
            } else {
                endMysqlSessions(statement);
                statement.execute("DROP DATABASE IF EXISTS " + name);
            }
        } catch (SQLException e) {
            throw new IllegalStateException("Could not drop " + this, e);
        }
    }

    /** A transaction that a failed test left open would block the drop for ever. */
    private void endMysqlSessions(Statement statement) throws SQLException {
        List<Long> sessions = new ArrayList<>();
        // MySQL's information_schema.processlist fails while any session is running a statement with binary text.
        try (ResultSet rows = statement.executeQuery("SHOW PROCESSLIST")) {
            while (rows.next()) {
                if (name.equals(rows.getString("db"))) {
                    sessions.add(rows.getLong("Id"));
                }
            }
        }
        for (long session : sessions) {
            try {
                statement.execute("KILL " + session);
            } catch (SQLException e) {
                if (e.getErrorCode() != MYSQL_UNKNOWN_SESSION) {
                    throw e;
                }
            }
        }
    }
}
