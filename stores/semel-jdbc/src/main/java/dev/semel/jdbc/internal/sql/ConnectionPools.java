package dev.semel.jdbc.internal.sql;

import dev.semel.internal.DaemonThreads;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** What the store needs from a pool beyond JDBC. It calls HikariCP's API, and tests other pools by using them. */
public final class ConnectionPools {
    private static final Logger log = LoggerFactory.getLogger(ConnectionPools.class);
    private static final String HIKARI = "com.zaxxer.hikari.HikariDataSource";
    private static final String HIKARI_CONNECTION = "com.zaxxer.hikari.pool.HikariProxyConnection";
    private static final String DRUID_WALL = "com.alibaba.druid.wall.WallFilter";
    private static final Duration SPARE_TIMEOUT = Duration.ofSeconds(2);

    private ConnectionPools() {}

    /** Refuses a pool that would block Semel's statements. It sends nothing, so it can run before the first of them. */
    public static void checkAllowsStatements(DataSource pool) throws SQLException {
        if (hasBlockingWall(pool)) {
            throw new SQLException("Druid's wall filter would block some of Semel's statements, which it cannot parse."
                    + " Take wall out of the pool's filters, or have it only log: set its throwException to false"
                    + " (spring.datasource.druid.filter.wall.throw-exception)");
        }
    }

    private static boolean hasBlockingWall(DataSource pool) throws SQLException {
        try {
            Class<?> wall = Class.forName(DRUID_WALL, false, pool.getClass().getClassLoader());
            return pool.isWrapperFor(wall)
                    && (Boolean) wall.getMethod("isThrowException").invoke(pool.unwrap(wall));
        } catch (ReflectiveOperationException | RuntimeException noDruid) {
            return false;
        }
    }

    /** Returns whether the pool can give another connection while the caller holds this one. */
    public static boolean hasSpare(DataSource source, Connection held) {
        return callHikari(source, (type, pool) -> {
                    Method getState = type.getMethod("getHikariPoolMXBean");
                    Object active = getState.getReturnType()
                            .getMethod("getActiveConnections")
                            .invoke(getState.invoke(pool));
                    return (Integer) active
                            < (Integer) type.getMethod("getMaximumPoolSize").invoke(pool);
                })
                .orElseGet(() -> givesAnother(source, held));
    }

    @SuppressWarnings("ReferenceEquality") // A data source that lends one connection to all gives the same object.
    private static boolean givesAnother(DataSource source, Connection held) {
        CompletableFuture<Boolean> answer = new CompletableFuture<>();
        Thread thread = DaemonThreads.create("semel-jdbc-startup", () -> {
            try {
                Connection other = source.getConnection();
                if (other != held) {
                    other.close();
                }
                answer.complete(other != held);
            } catch (SQLException | RuntimeException e) {
                answer.complete(false);
            }
        });
        thread.start();
        return answer.completeOnTimeout(false, SPARE_TIMEOUT.toMillis(), TimeUnit.MILLISECONDS)
                .join();
    }

    /** Returns how many connections the pool may have, if that is known. */
    public static Optional<Integer> maxSize(DataSource source) {
        return callHikari(source, (type, pool) ->
                (Integer) type.getMethod("getMaximumPoolSize").invoke(pool));
    }

    /** Returns how long a connection may be held before the pool reports a leak, if that is known. */
    public static Optional<Duration> leakThreshold(DataSource source) {
        return callHikari(source, (type, pool) ->
                        (Long) type.getMethod("getLeakDetectionThreshold").invoke(pool))
                .filter(millis -> millis > 0)
                .map(Duration::ofMillis);
    }

    /**
     * Returns the driver's own connection if it has this class, and only HikariCP wraps it, if anything does. Another
     * wrapper might rewrite statements, change servers, or look at the current thread's transaction.
     */
    public static @Nullable Connection driverConnection(Connection connection, String className) {
        try {
            Connection inner = connection.getClass().getName().equals(HIKARI_CONNECTION)
                    ? connection.unwrap(Connection.class)
                    : connection;
            return inner.getClass().getName().equals(className) ? inner : null;
        } catch (SQLException closed) {
            return null;
        }
    }

    /** Returns whether this is HikariCP's pool itself. A wrapper might prepare each connection for a tenant. */
    public static boolean isUnwrapped(DataSource source) {
        return source.getClass().getName().equals(HIKARI);
    }

    /** Removes a connection to the wrong server from the pool. The caller must still close it. */
    public static void evict(DataSource source, Connection connection, DatabaseTraits dialect) {
        dialect.avoidHost(connection);
        // Otherwise HikariCP would log a stack trace for each such connection.
        callHikari(source, (type, pool) -> {
            type.getMethod("evictConnection", Connection.class).invoke(pool, connection);
            return true;
        });
        forceClose(connection);
    }

    /** Closes the physical connection. Embedded drivers ignore an abort, and a pool notices only when a call fails. */
    public static void forceClose(Connection connection) {
        Sql.quietly(() -> connection.abort(Runnable::run));
        Sql.quietly(() -> connection.unwrap(Connection.class).close());
        Sql.quietly(connection::getAutoCommit);
    }

    private interface HikariCall<T> {
        T run(Class<?> type, Object pool) throws ReflectiveOperationException;
    }

    private static <T> Optional<T> callHikari(DataSource source, HikariCall<T> call) {
        try {
            Class<?> type = Class.forName(HIKARI, false, source.getClass().getClassLoader());
            return source.isWrapperFor(type) ? Optional.of(call.run(type, source.unwrap(type))) : Optional.empty();
        } catch (ClassNotFoundException anotherPool) {
            return Optional.empty();
        } catch (SQLException | ReflectiveOperationException | RuntimeException e) {
            log.debug("Could not ask the pool", e);
            return Optional.empty();
        }
    }
}
