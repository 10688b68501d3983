package dev.semel.spring.internal.tx;

import dev.semel.TransactionBoundary;
import java.sql.Connection;
import java.util.Objects;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.kafka.core.KafkaResourceHolder;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.DefaultTransactionDefinition;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Runs the transactions of a {@code @Transactional} listener. The inbox opens them, and not Spring's advice, since it
 * needs several to isolate a record that fails. Any exception rolls back, whatever the method's rules say.
 */
public final class ListenerBoundary implements TransactionBoundary {
    private final PlatformTransactionManager manager;
    private final DefaultTransactionDefinition definition;
    private final DataSource dataSource;

    @SuppressWarnings("ThreadLocalUsage") // One for each listener, and empty between its transactions.
    private final ThreadLocal<TransactionStatus> current = new ThreadLocal<>();

    ListenerBoundary(PlatformTransactionManager manager, TransactionDefinition declared, DataSource dataSource) {
        this.manager = manager;
        this.dataSource = ManagedDataSource.behindProxy(dataSource);
        definition = new DefaultTransactionDefinition(declared);
        definition.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    }

    @Override
    public void run(Consumer<Connection> work) {
        TransactionStatus status = manager.getTransaction(definition);
        current.set(status);
        try {
            NewTransaction.lend(manager, status, dataSource, work);
        } catch (RuntimeException | Error e) {
            rollBackAfter(e, status);
            throw e;
        } finally {
            current.remove();
        }
        manager.commit(status);
    }

    /** Ends the listener's work. It throws for anything that would break the commit, so that the record fails. */
    public void endWork() {
        TransactionStatus status = Objects.requireNonNull(current.get());
        if (status.isRollbackOnly()) {
            throw new UnexpectedRollbackException("The listener returned, but its transaction is marked for rollback");
        }
        if (TransactionSynchronizationManager.getResourceMap().values().stream()
                .anyMatch(KafkaResourceHolder.class::isInstance)) {
            throw new IllegalStateException("The listener sent in a Kafka transaction, which would commit after the"
                    + " database's. If that commit failed, the messages would be lost. Send through the outbox");
        }
        new OrmSessions(dataSource).flush(status);
    }

    private void rollBackAfter(Throwable thrown, TransactionStatus status) {
        try {
            manager.rollback(status);
        } catch (RuntimeException e) {
            thrown.addSuppressed(e);
        }
    }
}
