package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** Creates one store's {@link PostgresTransaction}s. */
final class PostgresTransactions implements TransactionProtocol.Factory {
    private final SqlTransactions store;
    private final AtomicBoolean expectReadCommitted = new AtomicBoolean(true);
    private final RecentDuplicates duplicates = new RecentDuplicates(Duration.ofMinutes(1));
    private final GuardedSessions sessions;

    /** The driver's, which is no dependency of this module. */
    private volatile @Nullable Method getTransactionState;

    PostgresTransactions(SqlTransactions store) {
        this.store = store;
        this.sessions = new GuardedSessions((PostgresDurability) store.durability);
    }

    @Override
    public TransactionProtocol on(Connection connection, boolean joined) {
        return new PostgresTransaction(store, connection, joined, expectReadCommitted, duplicates, sessions);
    }

    @Override
    public boolean blocksCommits() {
        return true;
    }

    @Override
    public boolean postponesClaims() {
        return true;
    }

    /** A data source may have set a tenant or a search path in the transaction, and a rollback would undo that. */
    @Override
    public boolean canTakeOver(Connection connection) {
        try {
            Method getState = getTransactionState;
            if (getState == null) {
                ClassLoader loader =
                        connection.unwrap(Connection.class).getClass().getClassLoader();
                getState = Class.forName("org.postgresql.core.BaseConnection", false, loader)
                        .getMethod("getTransactionState");
                getTransactionState = getState;
            }
            return getState.invoke(connection.unwrap(getState.getDeclaringClass())) instanceof Enum<?> state
                    && state.name().equals("IDLE");
        } catch (ReflectiveOperationException | SQLException anotherDriver) {
            return false;
        }
    }
}
