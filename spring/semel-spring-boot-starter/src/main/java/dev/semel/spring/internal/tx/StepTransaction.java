package dev.semel.spring.internal.tx;

import dev.semel.TransactionalWork;
import dev.semel.internal.StepTransactionListener;
import java.sql.Connection;
import java.util.ArrayList;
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
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.SmartTransactionObject;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;

/**
 * Presents the transaction of one database step to Spring, as if Spring had opened it. The engine commits or rolls back
 * after the step's work has ended, so the callbacks that follow a transaction are delayed until then.
 */
final class StepTransaction<R extends @Nullable Object, X extends Exception> extends AbstractPlatformTransactionManager
        implements TransactionalWork<R, X>, StepTransactionListener {
    private final List<DataSource> dataSources;
    private final List<StepParticipant> participants;
    private final TransactionalWork<R, X> work;
    private final List<TransactionSynchronization> delayed = new ArrayList<>();
    private @Nullable ConnectionHolder holder;

    StepTransaction(List<DataSource> dataSources, List<StepParticipant> participants, TransactionalWork<R, X> work) {
        this.dataSources = dataSources;
        this.participants = participants;
        this.work = work;
    }

    @Override
    public void beforeTransaction() {
        participants.forEach(StepParticipant::beforeTransaction);
    }

    @Override
    public R run(Connection connection) throws X {
        holder = new ConnectionHolder(connection, true);
        TransactionStatus status =
                getTransaction(new DefaultTransactionDefinition(TransactionDefinition.PROPAGATION_REQUIRES_NEW));
        R result;
        try {
            participants.forEach(participant -> participant.bind(connection));
            result = work.run(connection);
            // A factory that has not joined treats the step as its own transaction. It accepts changes, and loses them.
            if (dataSources.stream().map(OrmSessions::new).anyMatch(OrmSessions::holdChangesOutsideStep)) {
                throw new IllegalStateException("A database step was rolled back, because JPA has changes and cannot"
                        + " join the step's transaction. That takes an EntityManagerFactory bean on the store's"
                        + " DataSource, with Hibernate and no schema or database for each tenant. Otherwise write with"
                        + " JdbcTemplate, JdbcClient or MyBatis");
            }
        } catch (Throwable thrown) {
            rollback(status);
            throw thrown;
        }
        // This throws, and so fails the step, if the flush fails or a method that joined has asked for a rollback.
        commit(status);
        return result;
    }

    @Override
    public void afterTransaction(Ending ending) {
        try {
            participants.forEach(participant -> participant.afterTransaction(ending));
            if (ending == Ending.COMMITTED) {
                TransactionSynchronizationUtils.invokeAfterCommit(delayed);
            }
        } finally {
            TransactionSynchronizationUtils.invokeAfterCompletion(
                    delayed,
                    switch (ending) {
                        case COMMITTED -> TransactionSynchronization.STATUS_COMMITTED;
                        case ROLLED_BACK -> TransactionSynchronization.STATUS_ROLLED_BACK;
                        case UNKNOWN -> TransactionSynchronization.STATUS_UNKNOWN;
                    });
        }
    }

    @Override
    protected Object doGetTransaction() {
        return new SmartTransactionObject() {
            @Override
            public boolean isRollbackOnly() {
                return mustRollBack();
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
        try {
            // Spring looked before the before-commit callbacks ran.
            if (mustRollBack()) {
                throw new UnexpectedRollbackException(
                        "A database step was rolled back, because a before-commit callback marked it for rollback");
            }
            participants.forEach(StepParticipant::flush);
        } finally {
            delayCallbacks();
        }
    }

    /** The engine rolls back when the exception reaches it. */
    @Override
    protected void doRollback(DefaultTransactionStatus status) {
        delayCallbacks();
    }

    @Override
    protected void doCleanupAfterCompletion(Object transaction) {
        participants.forEach(StepParticipant::unbind);
        dataSources.forEach(TransactionSynchronizationManager::unbindResource);
    }

    private boolean mustRollBack() {
        return Objects.requireNonNull(holder).isRollbackOnly()
                || participants.stream().anyMatch(StepParticipant::isRollbackOnly);
    }

    private void delayCallbacks() {
        delayed.addAll(TransactionCallbacks.registered().all());
        TransactionCallbacks.replaceWith(List.of());
    }
}
