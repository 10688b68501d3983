package dev.semel.jdbc;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The connection as the work sees it: everything but the means to end the transaction. */
final class WorkConnection implements InvocationHandler {
    private static final String INVALID_TRANSACTION_TERMINATION = "2D000";
    private static final Object[] NO_ARGUMENTS = {};

    private final Connection connection;
    private boolean mayHaveNewSettings;

    WorkConnection(Connection connection) {
        this.connection = connection;
    }

    Connection guarded() {
        return (Connection)
                Proxy.newProxyInstance(WorkConnection.class.getClassLoader(), new Class<?>[] {Connection.class}, this);
    }

    /** Whether the work may have called a setter, whose effect a pool would undo. */
    boolean mayHaveNewSettings() {
        return mayHaveNewSettings;
    }

    /** The connection behind the guard, for a nested call, whose work this guard will then not see. */
    static Connection unguarded(Connection connection) {
        if (Proxy.isProxyClass(connection.getClass())
                && Proxy.getInvocationHandler(connection) instanceof WorkConnection guard) {
            guard.mayHaveNewSettings = true;
            return guard.connection;
        }
        return connection;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
        Object[] arguments = given == null ? NO_ARGUMENTS : given;
        mayHaveNewSettings |= method.getName().startsWith("set");
        return switch (method.getName()) {
            case "close" -> null;
            // H2 commits when the isolation level is set.
            case "commit", "setTransactionIsolation" -> throw refusal(method);
            case "rollback" -> forwardIf(arguments.length > 0, method, arguments);
            case "setAutoCommit" -> forwardIf(arguments[0].equals(false), method, arguments);
            case "unwrap" -> arguments[0] == Connection.class ? proxy : forward(method, arguments);
            case "equals" -> proxy == arguments[0];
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
        try {
            return method.invoke(connection, arguments);
        } catch (InvocationTargetException e) {
            throw e.getCause() == null ? e : e.getCause();
        }
    }

    private static SQLException refusal(Method method) {
        return new SQLException(
                "Transactional work may not call " + method.getName() + ", because its writes must commit together"
                        + " with Semel's record. Return to commit, or throw to roll back",
                INVALID_TRANSACTION_TERMINATION);
    }
}
