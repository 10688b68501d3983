package dev.semel.spring.internal.tx;

import dev.semel.jdbc.internal.transaction.HandedOverTransaction;
import dev.semel.spring.internal.Libraries;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Objects;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.orm.jpa.JpaTransactionManager;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.ClassUtils;
import org.springframework.util.ReflectionUtils;

/**
 * A transaction that Spring has just begun for one call, as Semel's store takes it over. With a JDBC transaction manager,
 * the store's connection replaces the one that Spring has bound to the thread, so the store sees all of the work. JPA
 * keeps its own connection, so there the store writes its claim first, and leaves the commit to JPA.
 */
final class NewTransaction implements HandedOverTransaction.Owner {
    // Spring has no public way to these. Without them, each call joins its transaction.
    private static final @Nullable Method SET_CONNECTION =
            open(ReflectionUtils.findMethod(ConnectionHolder.class, "setConnection", Connection.class));
    private static final @Nullable Field NEW_HOLDER = jdbcTransactionField("newConnectionHolder");
    private static final @Nullable Field RESTORES_AUTO_COMMIT = jdbcTransactionField("mustRestoreAutoCommit");

    private final DefaultTransactionStatus status;

    /** The data source of a JDBC transaction manager, whose connection is replaced. It is null with JPA. */
    private final @Nullable DataSource jdbcSource;

    private final boolean nothingRunsAfterCall;
    private final @Nullable Integer isolation = TransactionSynchronizationManager.getCurrentTransactionIsolationLevel();

    private NewTransaction(
            DefaultTransactionStatus status, @Nullable DataSource jdbcSource, boolean nothingRunsAfterCall) {
        this.status = status;
        this.jdbcSource = jdbcSource;
        this.nothingRunsAfterCall = nothingRunsAfterCall;
    }

    /**
     * Hands the transaction over, or returns null if it may already hold something. That is so if it was begun outside,
     * or if a subclass of the manager or a listener may have prepared it, as for a tenant.
     *
     * @param nothingRunsAfterCall whether the manager is asked to end the transaction as soon as the call returns
     */
    static @Nullable HandedOverTransaction handOver(
            TransactionManager manager,
            TransactionStatus status,
            ConnectionHolder holder,
            boolean nothingRunsAfterCall) {
        if (!(status instanceof DefaultTransactionStatus begun && begun.isNewTransaction())
                || !(manager instanceof ConfigurableTransactionManager configurable
                        && configurable.getTransactionExecutionListeners().isEmpty())) {
            return null;
        }
        Class<?> type = manager.getClass();
        if (Libraries.JPA && type == JpaTransactionManager.class) {
            return new HandedOverTransaction(holder.getConnection(), new NewTransaction(begun, null, false));
        }
        boolean jdbc = type == JdbcTransactionManager.class || type == DataSourceTransactionManager.class;
        if (!jdbc || SET_CONNECTION == null || !isSet(NEW_HOLDER, begun) || holder.isOpen()) {
            return null;
        }
        HandedOverTransaction handed = new HandedOverTransaction(
                holder.getConnection(),
                new NewTransaction(
                        begun, ((DataSourceTransactionManager) manager).getDataSource(), nothingRunsAfterCall));
        ReflectionUtils.invokeMethod(SET_CONNECTION, holder, handed.connection());
        return handed;
    }

    /** Gives the work the connection of a transaction that was begun for it alone, handed over if that is possible. */
    static void lend(
            TransactionManager manager, TransactionStatus status, DataSource dataSource, Consumer<Connection> work) {
        ConnectionHolder holder = ManagedDataSource.boundTo(dataSource);
        HandedOverTransaction handed = handOver(manager, status, holder, true);
        if (handed == null) {
            work.accept(holder.getConnection());
            return;
        }
        try {
            work.accept(handed.connection());
        } finally {
            handed.takeBack();
        }
    }

    /** Returns what the manager would have thrown, had its own commit failed with this error. */
    static RuntimeException commitFailure(TransactionManager manager, SQLException error) {
        RuntimeException translated = manager instanceof JdbcTransactionManager jdbc
                ? jdbc.getExceptionTranslator().translate("JDBC commit", null, error)
                : null;
        return translated != null ? translated : new TransactionSystemException("JDBC commit failed", error);
    }

    @Override
    public boolean usesOnlyThisConnection() {
        return jdbcSource != null;
    }

    @Override
    public boolean borrowsFrom(DataSource source) {
        return source.equals(jdbcSource);
    }

    @Override
    public @Nullable Integer isolation() {
        return isolation;
    }

    @Override
    public boolean restoresAutoCommit() {
        return jdbcSource != null && isSet(RESTORES_AUTO_COMMIT, status);
    }

    /** Any synchronization may write or fail before the commit, or must hear how it ended. */
    @Override
    public boolean onlyEndRemains() {
        return nothingRunsAfterCall
                && !status.isRollbackOnly()
                && TransactionSynchronizationManager.getSynchronizations().isEmpty();
    }

    private static boolean isSet(@Nullable Field flag, DefaultTransactionStatus status) {
        return flag != null && Objects.equals(true, ReflectionUtils.getField(flag, status.getTransaction()));
    }

    private static @Nullable Field jdbcTransactionField(String name) {
        String type = DataSourceTransactionManager.class.getName() + "$DataSourceTransactionObject";
        ClassLoader loader = DataSourceTransactionManager.class.getClassLoader();
        return ClassUtils.isPresent(type, loader)
                ? open(ReflectionUtils.findField(ClassUtils.resolveClassName(type, loader), name))
                : null;
    }

    private static <T extends AccessibleObject> @Nullable T open(@Nullable T member) {
        return member != null && member.trySetAccessible() ? member : null;
    }
}
