package dev.semel.jdbc;

import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/** Stands between a store and its data source: counts what passes, and can make {@code getConnection} hang. */
public final class BlockingDataSource implements AutoCloseable {
    public final DataSource dataSource;
    public final AtomicInteger borrowed = new AtomicInteger();
    public final AtomicInteger returned = new AtomicInteger();
    public final AtomicInteger commits = new AtomicInteger();
    public final AtomicInteger errors = new AtomicInteger();

    private volatile CompletableFuture<Void> open = CompletableFuture.completedFuture(null);

    public interface Handler {
        Object handle(Method method, Object[] arguments) throws Throwable;
    }

    public BlockingDataSource(DataSource target) {
        dataSource = proxy(DataSource.class, (method, arguments) -> {
            open.join();
            Connection connection = (Connection) call(target, method, arguments);
            borrowed.incrementAndGet();
            return watch(connection);
        });
    }

    /** A store that has no connection now gets none, so what is submitted to it queues up. */
    public void block() {
        open = new CompletableFuture<>();
    }

    public void open() {
        open.complete(null);
    }

    @Override
    public void close() {
        open();
    }

    private Connection watch(Connection connection) {
        return proxy(Connection.class, (method, arguments) -> {
            if (method.getName().equals("prepareStatement")) {
                countCommits((String) arguments[0]);
            }
            Object result = call(connection, method, arguments);
            if (method.getName().equals("close")) {
                returned.incrementAndGet();
            }
            if (result instanceof PreparedStatement prepared) {
                return watch(prepared);
            }
            return result instanceof Statement statement ? watch(statement) : result;
        });
    }

    private PreparedStatement watch(PreparedStatement statement) {
        return proxy(PreparedStatement.class, (method, arguments) -> {
            try {
                return call(statement, method, arguments);
            } catch (SQLException e) {
                errors.incrementAndGet();
                throw e;
            }
        });
    }

    private Statement watch(Statement statement) {
        return proxy(Statement.class, (method, arguments) -> {
            if (method.getName().equals("execute")) {
                countCommits((String) arguments[0]);
            }
            return call(statement, method, arguments);
        });
    }

    /** On MySQL and MariaDB, each write of a batch commits by itself. */
    private void countCommits(String sql) {
        if (sql.endsWith("COMMIT") || sql.contains("STRAIGHT_JOIN") || sql.contains("slots WHERE")) {
            commits.incrementAndGet();
        }
    }

    public static <T> T proxy(Class<T> type, Handler handler) {
        return type.cast(Proxy.newProxyInstance(
                BlockingDataSource.class.getClassLoader(),
                new Class<?>[] {type},
                (self, method, arguments) -> handler.handle(method, arguments)));
    }

    public static Object call(Object target, Method method, Object[] arguments) throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }
}
