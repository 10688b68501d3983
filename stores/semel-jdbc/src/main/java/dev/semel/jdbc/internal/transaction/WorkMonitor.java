package dev.semel.jdbc.internal.transaction;

import dev.semel.internal.Causes;
import dev.semel.jdbc.internal.sql.Sql;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Sees all that one call's work does through JDBC. While that is only queries and writes of rows, the transaction cannot
 * commit, so the claim need not be in the table. Before anything else, the claim is written. So work that commits by
 * itself always commits an unfinished record too, and is never run again, even if the process dies at that moment.
 *
 * <p>A rollback by the database takes the claim away too, so after one the work may do nothing more. The same
 * holds once it has asked for a rollback in SQL.
 */
final class WorkMonitor {
    static final Object[] NO_ARGUMENTS = {};

    private final Sql.Action writeClaim;
    private final Predicate<SQLException> spoils;
    private volatile boolean seesAll = true;
    private volatile boolean ended;
    private volatile @Nullable SQLException spoiledBy;

    /** The action writes the claim, unless it is in the table. The test tells an error that may have undone writes. */
    WorkMonitor(Sql.Action writeClaim, Predicate<SQLException> spoils) {
        this.writeClaim = writeClaim;
        this.spoils = spoils;
    }

    /** Returns whether the work has done nothing that could end the transaction. */
    boolean sawOnlyQueriesAndWrites() {
        return seesAll;
    }

    /** Must come before anything that could end the transaction, or that this cannot see. */
    synchronized void beforeUnknownAction() throws SQLException {
        if (ended) {
            return;
        }
        checkNotSpoiled();
        if (seesAll) {
            try {
                writeClaim.run();
            } catch (SQLException e) {
                spoiledBy = e;
                throw e;
            }
            seesAll = false;
        }
    }

    /** Throws if the transaction must not commit, because it may have lost some writes or cannot have its record. */
    void checkNotSpoiled() throws SQLException {
        SQLException cause = spoiledBy;
        if (cause != null) {
            SQLException refusal = TransactionProtocol.continuedAfterFailure();
            refusal.addSuppressed(cause);
            throw refusal;
        }
    }

    synchronized void end() {
        ended = true;
    }

    /** Runs a method of the driver's connection, or of an object that came from it. */
    @Nullable
    Object call(Object target, Method method, Object[] arguments) throws Throwable {
        if (isUnknown(target, method.getName(), arguments)) {
            refuseRollback(arguments);
            beforeUnknownAction();
        } else if (!ended && method.getName().startsWith("execute")) {
            checkNotSpoiled();
        }
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            if (!ended && e.getCause() instanceof SQLException error && spoils.test(error)) {
                spoiledBy = error;
            }
            throw Causes.causeOrSelf(e);
        }
    }

    private void refuseRollback(Object[] arguments) throws SQLException {
        if (!ended && arguments.length > 0 && arguments[0] instanceof String sql && SqlText.rollsBack(sql)) {
            SQLException refusal = WorkConnection.refusal("send ROLLBACK");
            spoiledBy = refusal;
            throw refusal;
        }
    }

    private static boolean isUnknown(Object target, String method, Object[] arguments) {
        return switch (method) {
            // Rolling back to a savepoint would take a later claim away.
            case "unwrap", "prepareCall", "setSavepoint" -> true;
            case "prepareStatement", "execute", "executeQuery", "executeUpdate", "executeLargeUpdate", "addBatch" ->
                arguments.length > 0 && arguments[0] instanceof String sql && !SqlText.staysInTransaction(sql);
            // With several hosts, a driver may change its server for this.
            case "setReadOnly" -> target instanceof Connection;
            default -> false;
        };
    }

    /** Returns what the work gets for a method's result: nothing that leads to the driver's connection unseen. */
    @Nullable
    Object watch(@Nullable Object result, Method method, Connection guarded, Object parent) {
        Class<?> type = method.getReturnType();
        if (result == null || !type.isInterface()) {
            return result;
        }
        if (type == Connection.class) {
            return guarded;
        }
        if (type == Statement.class && parent instanceof Statement) {
            return parent;
        }
        boolean leadsBack =
                Statement.class.isAssignableFrom(type) || type == ResultSet.class || type == DatabaseMetaData.class;
        return leadsBack && !ended
                ? Proxy.newProxyInstance(
                        WorkMonitor.class.getClassLoader(), new Class<?>[] {type}, new Watched(result, guarded, parent))
                : result;
    }

    /** A statement, a result set or the database's description. */
    private final class Watched implements InvocationHandler {
        private final Object target;
        private final Connection guarded;
        private final Object parent;

        Watched(Object target, Connection guarded, Object parent) {
            this.target = target;
            this.guarded = guarded;
            this.parent = parent;
        }

        @Override
        public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] given) throws Throwable {
            Object[] arguments = given == null ? NO_ARGUMENTS : given;
            if (method.getName().equals("equals")) {
                return proxy == arguments[0];
            }
            Object result = call(target, method, arguments);
            return watch(result, method, guarded, method.getReturnType() == Statement.class ? parent : proxy);
        }
    }
}
