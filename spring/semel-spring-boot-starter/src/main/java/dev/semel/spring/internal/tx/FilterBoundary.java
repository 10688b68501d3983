package dev.semel.spring.internal.tx;

import dev.semel.TransactionBoundary;
import java.sql.Connection;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.support.TransactionTemplate;

/** Runs the filter's transactional paths on the application's transaction manager. */
public final class FilterBoundary implements TransactionBoundary {
    private final PlatformTransactionManager manager;
    private final TransactionTemplate transactions;
    private final DataSource dataSource;

    /**
     * Uses the primary transaction manager. Throws {@link IllegalStateException} if that is for another data source.
     */
    public FilterBoundary(BeanFactory beans, DataSource dataSource) {
        manager = beans.getBean(PlatformTransactionManager.class);
        try {
            this.dataSource = ManagedDataSource.check(manager, dataSource);
        } catch (IllegalStateException e) {
            throw new IllegalStateException("A path of Semel's filter cannot be transactional. " + e.getMessage());
        }
        this.transactions = new TransactionTemplate(manager);
    }

    @Override
    public void run(Consumer<Connection> work) {
        transactions.executeWithoutResult(status -> {
            NewTransaction.lend(manager, status, dataSource, work);
            // Spring would roll back silently, and the response would report a success.
            if (status.isRollbackOnly()) {
                throw new UnexpectedRollbackException("The request's transaction was marked for rollback");
            }
        });
    }
}
