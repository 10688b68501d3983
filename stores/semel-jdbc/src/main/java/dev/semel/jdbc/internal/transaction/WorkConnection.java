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
    private static final Object[] NO_ARGUMENTS = {};

    private final Connection connection;
    private final List<Statement> statements = new ArrayList<>();
    private int pruneAt = FEW_STATEMENTS;
    private volatile boolean ended;
    private volatile boolean mayHaveNewSettings;

    WorkConnection(Connection connection) {
        this.connection = connection;
    }

    Connection guarded() {
        return (Connection)
                Proxy.newProxyInstance(WorkConnection.class.getClassLoader(), new Class<?>[] {Connection.class}, this);
    }

    /** Refuses all further use by the work, because another call's transaction may get the connection next. */
    void end() {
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
    static Connection unguarded(Connection connection) {
        if (Proxy.isProxyClass(connection.getClass())
                && Proxy.getInvocationHandler(connection) instanceof WorkConnection guard
                && !guard.ended) {
            guard.mayHaveNewSettings = true;
            return guard.connection;
        }
        return connection;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? NO_ARGUMENTS : given;
        if (method.getName().startsWith("set")) {
            mayHaveNewSettings = true;
        }
        return switch (method.getName()) {
            case "close" -> null;
            // Some databases commit when the isolation level is set.
            case "commit", "setTransactionIsolation" -> throw refusal(method);
            case "rollback" -> forwardIf(arguments.length > 0, method, arguments);
            case "setAutoCommit" -> forwardIf(arguments[0].equals(false), method, arguments);
            case "unwrap" -> arguments[0] == Connection.class ? proxy : forward(method, arguments);
            case "equals" -> proxy == arguments[0];
            case "isClosed" -> ended || connection.isClosed();
            default -> forward(method, arguments);
        };
    }

    private @Nullable Object forwardIf(boolean allowed, Method method, Object[] arguments) throws Throwable {
        if (!allowed) {
            throw refusal(method);
        }
        return forward(method, arguments);
    }

    private @Nullable Object forward(Method method, Object[] arguments) throws Throwable {
        if (ended && method.getDeclaringClass() != Object.class) {
            throw hasEnded();
        }
        try {
            Object result = method.invoke(connection, arguments);
            if (result instanceof Statement statement) {
                track(statement);
            }
            return result;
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
        return new SQLException(
                "Transactional work may not call " + method.getName() + ", because its writes must commit together"
                        + " with Semel's record. Return to commit, or throw to roll back",
                INVALID_TRANSACTION_TERMINATION);
    }
}
