package dev.semel.spring.internal.tx;

import dev.semel.CommitUnknownException;
import dev.semel.Step;
import dev.semel.Steps;
import dev.semel.TransactionalWork;
import java.sql.Connection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.jdbc.datasource.ConnectionHolder;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.SmartTransactionObject;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * Presents the transaction of one database step to Spring, as if Spring had opened it. The engine commits after the
 * step's work has returned, so the after-commit callbacks are delayed until then.
 */
public final class StepTransaction extends AbstractPlatformTransactionManager {
    private final List<DataSource> dataSources;
    private @Nullable ConnectionHolder holder;
    private List<TransactionSynchronization> awaitingCommit = List.of();

    private StepTransaction(List<DataSource> dataSources) {
        this.dataSources = dataSources.stream()
                .map(ManagedDataSource::behindProxy)
                .distinct()
                .toList();
    }

    /** Runs a database step with its connection bound to the thread, for each data source that leads to the store. */
    public static <R extends @Nullable Object, X extends Exception> R run(
            List<DataSource> dataSources, Steps steps, Step.Database<R> step, TransactionalWork<R, X> work) throws X {
        StepTransaction transaction = new StepTransaction(dataSources);
        int ending = TransactionSynchronization.STATUS_ROLLED_BACK;
        try {
            R result = steps.run(step, connection -> transaction.run(connection, work));
            ending = TransactionSynchronization.STATUS_COMMITTED;
            TransactionSynchronizationUtils.invokeAfterCommit(transaction.awaitingCommit);
            return result;
        } catch (CommitUnknownException e) {
            ending = TransactionSynchronization.STATUS_UNKNOWN;
            throw e;
        } finally {
            TransactionSynchronizationUtils.invokeAfterCompletion(transaction.awaitingCommit, ending);
        }
    }

    private <R extends @Nullable Object, X extends Exception> R run(Connection connection, TransactionalWork<R, X> work)
            throws X {
        holder = new ConnectionHolder(connection, true);
        TransactionStatus status =
                getTransaction(new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));
        R result;
        try {
            result = work.run(connection);
            // JPA treats the step as its own transaction. It accepts changes, but never writes them.
            if (dataSources.stream().map(OrmSessions::new).anyMatch(OrmSessions::holdEntityChanges)) {
                throw new IllegalStateException("A database step was rolled back, because JPA has changes and cannot"
                        + " join the step's transaction. Write with JdbcTemplate, JdbcClient or MyBatis");
            }
        } catch (Throwable thrown) {
            rollback(status);
            throw thrown;
        }
        // This throws, and so fails the step, if a method that joined has asked for a rollback.
        commit(status);
        return result;
    }

    @Override
    protected Object doGetTransaction() {
        return new SmartTransactionObject() {
            @Override
            public boolean isRollbackOnly() {
                return Objects.requireNonNull(holder).isRollbackOnly();
            }
        };
    }

    @Override
    protected boolean isExistingTransaction(Object transaction) {
        return dataSources.stream().anyMatch(TransactionSynchronizationManager::hasResource);
    }

    @Override
    protected Object doSuspend(Object transaction) {
        Map<DataSource, Object> outer = new HashMap<>();
        for (DataSource dataSource : dataSources) {
            Optional.ofNullable(TransactionSynchronizationManager.unbindResourceIfPossible(dataSource))
                    .ifPresent(resource -> outer.put(dataSource, resource));
        }
        return outer;
    }

    @Override
    protected void doResume(@Nullable Object transaction, Object suspended) {
        ((Map<?, ?>) suspended).forEach(TransactionSynchronizationManager::bindResource);
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
        dataSources.forEach(dataSource ->
                TransactionSynchronizationManager.bindResource(dataSource, Objects.requireNonNull(holder)));
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
        awaitingCommit = TransactionCallbacks.registered().all();
        TransactionCallbacks.replaceWith(List.of());
    }

    /** The engine rolls back when the exception reaches it. */
    @Override
    protected void doRollback(DefaultTransactionStatus status) {}

    @Override
    protected void doCleanupAfterCompletion(Object transaction) {
        dataSources.forEach(TransactionSynchronizationManager::unbindResource);
    }
}
