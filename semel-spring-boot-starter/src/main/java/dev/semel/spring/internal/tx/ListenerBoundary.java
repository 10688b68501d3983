package dev.semel.spring.internal.tx;

import dev.semel.Inbox;
import dev.semel.TransactionalWork;
import java.util.Objects;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.DefaultTransactionDefinition;

/**
 * The transactions of a {@code @Transactional} listener. The inbox opens them, rather than Spring's advice, since it
 * needs several to isolate a record that fails. Any exception rolls back, whatever the method's rules say.
 */
public final class ListenerBoundary implements Inbox.Boundary {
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
    public void run(TransactionalWork<@Nullable Void, Exception> body) throws Exception {
        TransactionStatus status = manager.getTransaction(definition);
        current.set(status);
        try {
            body.run(ManagedDataSource.boundTo(dataSource).getConnection());
        } catch (Exception | Error e) {
            rollBackAfter(e, status);
            throw e;
        } finally {
            current.remove();
        }
        manager.commit(status);
    }

    /** Ends the listener's work, so that whatever would spoil the commit counts as the record's failure. */
    public void endWork() {
        TransactionStatus status = Objects.requireNonNull(current.get());
        if (status.isRollbackOnly()) {
            throw new UnexpectedRollbackException("The listener returned, but its transaction is marked for rollback");
        }
        new Sessions(dataSource).flush(status);
    }

    private void rollBackAfter(Throwable thrown, TransactionStatus status) {
        try {
            manager.rollback(status);
        } catch (RuntimeException e) {
            thrown.addSuppressed(e);
        }
    }
}
