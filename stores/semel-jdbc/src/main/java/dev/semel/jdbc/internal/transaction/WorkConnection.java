package dev.semel.jdbc.internal.transaction;

import dev.semel.internal.Causes;
import dev.semel.jdbc.internal.sql.Sql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The connection that the work gets. It allows everything except ending the transaction. */
final class WorkConnection implements InvocationHandler {
    private static final String INVALID_TRANSACTION_TERMINATION = "2D000";
    private static final String NO_CONNECTION = "08003";
    private static final int FEW_STATEMENTS = 64;

    private final Connection connection;
    private final @Nullable WorkMonitor monitor;
    private final boolean lasts;
    private final List<Statement> statements = new ArrayList<>();
    private int pruneAt = FEW_STATEMENTS;
    private volatile boolean ended;
    private volatile boolean mayHaveNewSettings;

    /** If it {@code lasts}, the transaction is a framework's, whose statements may be used after the work. */
    WorkConnection(Connection connection, @Nullable WorkMonitor monitor, boolean lasts) {
        this.connection = connection;
        this.monitor = monitor;
        this.lasts = lasts;
    }

    Connection guarded() {
        return (Connection)
                Proxy.newProxyInstance(WorkConnection.class.getClassLoader(), new Class<?>[] {Connection.class}, this);
    }

    /** Refuses all further use by the work, because another call's transaction may get the connection next. */
    void end() {
        if (monitor != null) {
            monitor.end();
        }
        synchronized (statements) {
            ended = true;
            statements.forEach(statement -> Sql.quietly(statement::close));
            statements.clear();
        }
    }

    /** Returns whether the work may have called a setter, whose effect a pool would undo. */
    boolean mayHaveNewSettings() {
        return mayHaveNewSettings;
    }

    /** Returns the real connection, for a nested call. This guard does not see what that call's work does. */
    static Connection unguarded(Connection connection) throws SQLException {
        return handlerOf(connection) instanceof WorkConnection guard && !guard.ended ? guard.unguarded() : connection;
    }

    Connection unguarded() throws SQLException {
        if (monitor != null) {
            monitor.beforeUnknownAction();
        }
        mayHaveNewSettings = true;
        return connection;
    }

    boolean isOpen() {
        return !ended;
    }

    static @Nullable InvocationHandler handlerOf(Connection connection) {
        return Proxy.isProxyClass(connection.getClass()) ? Proxy.getInvocationHandler(connection) : null;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? WorkMonitor.NO_ARGUMENTS : given;
        if (method.getName().startsWith("set")) {
            mayHaveNewSettings = true;
        }
        return switch (method.getName()) {
            case "close" -> null;
            // Some databases commit when the isolation level is set.
            case "commit", "setTransactionIsolation" -> throw refusal(method);
            case "rollback" -> forwardIf(arguments.length > 0, proxy, method, arguments);
            case "setAutoCommit" -> forwardIf(arguments[0].equals(false), proxy, method, arguments);
            case "unwrap" -> arguments[0] == Connection.class && !lasts ? proxy : forward(proxy, method, arguments);
            case "equals" -> proxy == arguments[0];
            case "isClosed" -> ended || connection.isClosed();
            default -> forward(proxy, method, arguments);
        };
    }

    private @Nullable Object forwardIf(boolean allowed, Object proxy, Method method, Object[] arguments)
            throws Throwable {
        if (!allowed) {
            throw refusal(method);
        }
        return forward(proxy, method, arguments);
    }

    private @Nullable Object forward(Object proxy, Method method, Object[] arguments) throws Throwable {
        if (ended && method.getDeclaringClass() != Object.class) {
            throw hasEnded();
        }
        try {
            Object result = monitor == null
                    ? method.invoke(connection, arguments)
                    : monitor.call(connection, method, arguments);
            if (!lasts && result instanceof Statement statement) {
                track(statement);
            }
            return monitor == null ? result : monitor.watch(result, method, (Connection) proxy, proxy);
        } catch (InvocationTargetException e) {
            throw Causes.causeOrSelf(e);
        }
    }

    private void track(Statement statement) throws SQLException {
        synchronized (statements) {
            if (ended) {
                statement.close();
                throw hasEnded();
            }
            if (statements.size() == pruneAt) {
                statements.removeIf(WorkConnection::isClosed);
                pruneAt = 2 * statements.size() + FEW_STATEMENTS;
            }
            statements.add(statement);
        }
    }

    private static boolean isClosed(Statement statement) {
        try {
            return statement.isClosed();
        } catch (SQLException e) {
            return false;
        }
    }

    private static SQLException hasEnded() {
        return new SQLException(
                "This connection's call has ended. Finish every write before the work returns", NO_CONNECTION);
    }

    private static SQLException refusal(Method method) {
        return refusal("call " + method.getName());
    }

    static SQLException refusal(String action) {
        return new SQLException(
                "Transactional work may not " + action + ", because its writes must commit together"
                        + " with Semel's record. Return to commit, or throw to roll back",
                INVALID_TRANSACTION_TERMINATION);
    }
}
