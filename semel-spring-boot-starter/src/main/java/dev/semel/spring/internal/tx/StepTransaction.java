package dev.semel.spring.internal.tx;

import dev.semel.CommitUnknownException;
import dev.semel.Step;
import dev.semel.Steps;
import dev.semel.TransactionalWork;
import java.sql.Connection;
import java.util.List;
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
 * Shows the transaction of one database step to Spring as if Spring had opened it. The engine commits after the step's
 * work has returned, so the callbacks that follow a commit are kept back until then.
 */
public final class StepTransaction extends AbstractPlatformTransactionManager {
    private final DataSource dataSource;
    private @Nullable ConnectionHolder holder;
    private List<TransactionSynchronization> awaitingCommit = List.of();

    private StepTransaction(DataSource dataSource) {
        this.dataSource = ManagedDataSource.behindProxy(dataSource);
    }

    /** Runs a database step with its connection bound to the thread. */
    public static <R extends @Nullable Object, X extends Exception> R run(
            DataSource dataSource, Steps steps, Step.Database<R> step, TransactionalWork<R, X> work) throws X {
        StepTransaction transaction = new StepTransaction(dataSource);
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
            // JPA takes the step for a transaction of its own, accepts changes, and then never writes them.
            if (new Sessions(dataSource).holdEntityChanges()) {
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
        return TransactionSynchronizationManager.hasResource(dataSource);
    }

    @Override
    protected Object doSuspend(Object transaction) {
        return Optional.ofNullable(TransactionSynchronizationManager.unbindResourceIfPossible(dataSource));
    }

    @Override
    protected void doResume(@Nullable Object transaction, Object suspended) {
        ((Optional<?>) suspended).ifPresent(outer -> TransactionSynchronizationManager.bindResource(dataSource, outer));
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
        TransactionSynchronizationManager.bindResource(dataSource, Objects.requireNonNull(holder));
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
        awaitingCommit = Callbacks.registered().all();
        Callbacks.replaceWith(List.of());
    }

    /** The engine rolls back when the exception reaches it. */
    @Override
    protected void doRollback(DefaultTransactionStatus status) {}

    @Override
    protected void doCleanupAfterCompletion(Object transaction) {
        TransactionSynchronizationManager.unbindResource(dataSource);
    }
}
