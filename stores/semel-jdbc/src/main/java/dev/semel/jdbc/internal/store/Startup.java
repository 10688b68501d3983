package dev.semel.jdbc.internal.store;

import dev.semel.internal.Causes;
import dev.semel.internal.DaemonThreads;
import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Runs a start-up step within a time limit, and repeats it if it loses a race with another node.
 *
 * @param detect finds the dialect of a connection
 * @param description what error messages call the database
 */
public record Startup(DataSource dataSource, Sql.Work<SqlDialect> detect, String description) {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    /** Enough to get past a whole pool of connections to a server that is no longer the primary. */
    private static final int MAX_WRONG_SERVERS = 32;

    /** Checks or creates some tables, on a connection in auto-commit mode. */
    public interface Step<T> {
        T run(Connection connection, SqlDialect dialect) throws SQLException;
    }

    /** Works on another thread, which limits the wait and avoids any transaction that is bound to this thread. */
    public <T> T run(Step<T> step) {
        FutureTask<T> work = new FutureTask<>(() -> runWithRetries(step));
        DaemonThreads.create("semel-jdbc-startup", work).start();
        try {
            return work.get(2 * TIMEOUT.toSeconds(), TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            throw SqlFailure.REFUSED.report("Could not open " + description, Causes.causeOrSelf(e));
        } catch (TimeoutException e) {
            throw new StoreException(
                    StoreException.Kind.NOT_APPLIED, "Could not open " + description + ": it does not answer");
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new StoreException(StoreException.Kind.NOT_APPLIED, "Interrupted while opening " + description, e);
        } finally {
            work.cancel(true);
        }
    }

    private <T> T runWithRetries(Step<T> step) throws SQLException, InterruptedException {
        long start = System.nanoTime();
        SqlDialect known = null;
        int wrongServers = 0;
        while (true) {
            try (Session session = Session.open(dataSource, detect, TIMEOUT, connection -> () -> {})) {
                SqlDialect dialect = detect.run(session.connection());
                known = dialect;
                if (dialect.allowsConcurrentDdl()) {
                    return session.run(connection -> step.run(connection, dialect));
                }
                synchronized (dialect) {
                    return session.run(connection -> step.run(connection, dialect));
                }
            } catch (SQLException e) {
                boolean retry = SqlFailure.isWrongServer(e) ? ++wrongServers < MAX_WRONG_SERVERS : lostRace(known, e);
                if (!retry || System.nanoTime() - start > TIMEOUT.toNanos()) {
                    throw e;
                }
            }
            Thread.sleep(ThreadLocalRandom.current().nextLong(10, 100));
        }
    }

    /** The dialect is null if no connection has been made yet. */
    static boolean lostRace(@Nullable DatabaseTraits dialect, SQLException e) {
        if (dialect == null) {
            return DialectRegistry.all().anyMatch(candidate -> candidate.reportsRaceToConnect(e));
        }
        SqlFailure failure = SqlFailure.of(dialect, e);
        return failure == SqlFailure.RACED || failure == SqlFailure.BLOCKED || dialect.reportsExistingObject(e);
    }
}
