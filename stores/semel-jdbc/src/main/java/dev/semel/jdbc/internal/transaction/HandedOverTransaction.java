package dev.semel.jdbc.internal.transaction;

import dev.semel.internal.Causes;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A transaction that a framework has just begun for one call, and in which nothing has been done. A call that is given
 * its {@link #connection} treats it as a transaction of Semel's own: it needs no savepoint, and rolls all of it back to
 * undo the work. The framework still ends the transaction, through the same connection if it can.
 */
public final class HandedOverTransaction implements InvocationHandler {

    /** What the framework knows about its transaction. */
    public interface Owner {
        /** Returns whether the work and the owner reach the database only through {@link #connection}. */
        boolean usesOnlyThisConnection();

        /** Returns whether it took the connection from this data source itself, and not through a router. */
        boolean borrowsFrom(DataSource source);

        /** Returns the isolation level that it has set for this transaction, if any. */
        @Nullable
        Integer isolation();

        /** Returns whether it turns auto-commit on after the transaction. */
        boolean restoresAutoCommit();

        /**
         * Returns whether it will do nothing after the call but commit, or roll back if the call failed. Semel then
         * commits together with the record. It must be false unless it {@link #usesOnlyThisConnection}.
         */
        boolean onlyEndRemains();
    }

    final Connection target;
    final Owner owner;
    private final Connection connection;
    private volatile @Nullable WorkConnection work;
    private volatile boolean offered = true;

    /** Whether Semel has committed or rolled back, so that the owner's own request to do so has nothing to send. */
    private volatile boolean alreadyEnded;

    private volatile boolean autoCommitIsOn;
    private volatile boolean commitWasSent;

    public HandedOverTransaction(Connection target, Owner owner) {
        this.target = target;
        this.owner = owner;
        connection = (Connection) Proxy.newProxyInstance(
                HandedOverTransaction.class.getClassLoader(), new Class<?>[] {Connection.class}, this);
    }

    /** Returns the connection for the call, its work and the owner. */
    public Connection connection() {
        return connection;
    }

    /** Ends the offer. Any later call on the connection joins the transaction. */
    public void takeBack() {
        offered = false;
    }

    /** Returns whether Semel has tried to commit, so that a failure may be that of the commit. */
    public boolean commitWasSent() {
        return commitWasSent;
    }

    /** Begins a call, and returns whether it has the transaction to itself. */
    boolean beginCall() {
        alreadyEnded = false;
        return offered && working() == null;
    }

    /** Returns the real connection, for a call that joins the transaction. */
    Connection unguarded() throws SQLException {
        WorkConnection guard = working();
        return guard == null ? target : guard.unguarded();
    }

    /** Guards the connection until the work ends. */
    Connection guardWith(WorkConnection guard) {
        work = guard;
        return connection;
    }

    /** Returns whether Semel is to commit now. */
    boolean beginCommit() {
        commitWasSent = owner.onlyEndRemains();
        return commitWasSent;
    }

    /** Records that Semel has committed, rolled back or lost the connection. */
    void ended(boolean autoCommitIsOn) {
        this.alreadyEnded = true;
        this.autoCommitIsOn = autoCommitIsOn;
    }

    private @Nullable WorkConnection working() {
        WorkConnection guard = work;
        return guard != null && guard.isOpen() ? guard : null;
    }

    @Override
    public @Nullable Object invoke(Object proxy, Method method, Object @Nullable [] arguments) throws Throwable {
        WorkConnection guard = working();
        if (guard != null) {
            return guard.invoke(proxy, method, arguments);
        }
        String name = method.getName();
        if (name.equals("equals") && arguments != null) {
            return proxy == arguments[0];
        }
        if (alreadyEnded && arguments == null && (name.equals("commit") || name.equals("rollback"))) {
            alreadyEnded = false;
            return null;
        }
        // A statement may begin another transaction. Logging the connection does not.
        alreadyEnded &= autoCommitIsOn || method.getDeclaringClass() == Object.class;
        if (autoCommitIsOn && arguments != null && name.equals("setAutoCommit")) {
            autoCommitIsOn = false;
            alreadyEnded = false;
            if (arguments[0].equals(true)) {
                return null;
            }
        }
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw Causes.causeOrSelf(e);
        }
    }
}
