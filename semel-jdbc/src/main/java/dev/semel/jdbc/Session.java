package dev.semel.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A borrowed connection in auto-commit mode whose reads time out. Closing it puts every setting back. */
final class Session implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Session.class);

    private final Connection connection;
    private final Deque<Protocol.Restore> restores = new ArrayDeque<>();

    private Session(Connection connection) {
        this.connection = connection;
    }

    static Session open(DataSource dataSource, Duration timeout, Sql.Work<Protocol.Restore> prepare)
            throws SQLException {
        Session session = new Session(dataSource.getConnection());
        try {
            session.setUp(timeout, prepare);
            return session;
        } catch (SQLException | RuntimeException e) {
            session.close();
            throw e;
        }
    }

    private void setUp(Duration timeout, Sql.Work<Protocol.Restore> prepare) throws SQLException {
        int networkTimeout = connection.getNetworkTimeout();
        connection.setNetworkTimeout(Runnable::run, Math.toIntExact(timeout.toMillis()));
        restores.push(() -> connection.setNetworkTimeout(Runnable::run, networkTimeout));
        if (!connection.getAutoCommit()) {
            connection.setAutoCommit(true);
            restores.push(() -> connection.setAutoCommit(false));
        }
        restores.push(prepare.run(connection));
    }

    Connection connection() {
        return connection;
    }

    /** Breaks the connection, which frees a thread that is stuck on it and keeps the pool from lending it again. */
    void abort() {
        try {
            connection.abort(Runnable::run);
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not abort a connection", e);
        }
    }

    @Override
    public void close() {
        try (connection) {
            restore();
        } catch (SQLException | RuntimeException e) {
            log.debug("Could not return a connection cleanly", e);
        }
    }

    private void restore() throws SQLException {
        try {
            while (!restores.isEmpty()) {
                restores.pop().run();
            }
        } catch (SQLException | RuntimeException e) {
            // The next borrower must not inherit the settings. Pools notice a dead connection when a call on it fails.
            abort();
            connection.getAutoCommit();
            throw e;
        }
    }
}
