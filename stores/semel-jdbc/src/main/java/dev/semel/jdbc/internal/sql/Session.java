package dev.semel.jdbc.internal.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A borrowed connection in auto-commit mode whose reads time out. Closing it restores every setting. */
public final class Session implements AutoCloseable {
    private static final Logger log = LoggerFactory.getLogger(Session.class);

    private final DataSource dataSource;
    private final Connection connection;
    private final DatabaseTraits dialect;
    private final Deque<Sql.Action> restores = new ArrayDeque<>();
    private Duration readLimit = Duration.ZERO;

    private Session(DataSource dataSource, Connection connection, DatabaseTraits dialect) {
        this.dialect = dialect;
        this.dataSource = dataSource;
        this.connection = connection;
    }

    /** Borrows a connection to a known database. {@code prepare} changes its settings, and returns how to restore them. */
    public static Session open(
            DataSource dataSource, DatabaseTraits dialect, Duration timeout, Sql.Work<Sql.Action> prepare)
            throws SQLException {
        return open(dataSource, connection -> dialect, timeout, prepare);
    }

    /** Runs {@code detect} before any setting is changed, because an unsupported database may not have the settings. */
    public static Session open(
            DataSource dataSource,
            Sql.Work<? extends DatabaseTraits> detect,
            Duration timeout,
            Sql.Work<Sql.Action> prepare)
            throws SQLException {
        Connection connection = dataSource.getConnection();
        Session session = null;
        try {
            session = new Session(dataSource, connection, detect.run(connection));
            session.setUp(timeout, prepare);
            return session;
        } catch (SQLException | RuntimeException e) {
            if (session != null && SqlFailure.isWrongServer(e)) {
                session.evict();
            }
            Sql.quietly(session == null ? connection::close : session::close);
            throw e;
        }
    }

    private void setUp(Duration timeout, Sql.Work<Sql.Action> prepare) throws SQLException {
        int networkTimeout = connection.getNetworkTimeout();
        limitReads(timeout);
        restores.push(() -> connection.setNetworkTimeout(Runnable::run, networkTimeout));
        if (!connection.getAutoCommit()) {
            connection.setAutoCommit(true);
            restores.push(() -> connection.setAutoCommit(false));
        }
        restores.push(prepare.run(connection));
    }

    public Connection connection() {
        return connection;
    }

    /** Sets how long the driver waits for the server. It takes no round trip. */
    public void limitReads(Duration limit) throws SQLException {
        if (!limit.equals(readLimit)) {
            connection.setNetworkTimeout(Runnable::run, Math.toIntExact(limit.toMillis()));
            readLimit = limit;
        }
    }

    /** Aborts the connection. That frees a thread that is stuck on it, and the pool does not use it again. */
    public void abort() {
        Sql.quietly(() -> connection.abort(Runnable::run));
    }

    /** Does the work, and evicts the connection if the work finds that it leads to the wrong server. */
    public <T> T run(Sql.Work<T> work) throws SQLException {
        try {
            return work.run(connection);
        } catch (SQLException e) {
            if (SqlFailure.of(dialect, e) == SqlFailure.WRONG_SERVER) {
                evict();
            }
            throw e;
        }
    }

    /** Removes the connection from the pool, because it leads to the wrong server. */
    public void evict() {
        restores.clear();
        ConnectionPools.evict(dataSource, connection, dialect);
    }

    /** Returns whether the server still answers on this connection. */
    public boolean isAlive() {
        try {
            return connection.isValid(1);
        } catch (SQLException | RuntimeException e) {
            return false;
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
