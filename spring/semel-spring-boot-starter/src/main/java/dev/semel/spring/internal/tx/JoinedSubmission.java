package dev.semel.spring.internal.tx;

import dev.semel.spring.internal.tenant.DataSourceRouter;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.transaction.TransactionSystemException;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Submits durable work in the transaction that Spring has opened. */
public final class JoinedSubmission implements TransactionSynchronization {
    private static final Logger log = LoggerFactory.getLogger(JoinedSubmission.class);

    private final Connection connection;
    private boolean beforeTheCommit;

    private JoinedSubmission(Connection connection) {
        this.connection = connection;
    }

    /** Gives the transaction's connection to {@code submit}, or returns false if it cannot write to the store's database. */
    public static boolean run(DataSource store, Consumer<Connection> submit) {
        DataSource managed = ManagedDataSource.behindProxy(store);
        DataSourceRouter router = ManagedDataSource.routerInUse(managed).orElse(null);
        if (router != null) {
            router.checkChooses(managed, "Durable work that is submitted in a transaction");
            managed = router.outer();
        }
        if (!ManagedDataSource.hasTransaction(managed)
                || TransactionSynchronizationManager.isCurrentTransactionReadOnly()) {
            return false;
        }
        Connection connection = ManagedDataSource.boundTo(managed).getConnection();
        try {
            if (connection.getAutoCommit()) {
                submitAlone(connection, submit);
                return true;
            }
        } catch (SQLException e) {
            throw new TransactionSystemException("Durable work may not have been stored. Submit it again", e);
        }
        submit.accept(connection);
        TransactionSynchronizationManager.registerSynchronization(new JoinedSubmission(connection));
        return true;
    }

    /** Hibernate has turned auto-commit on again by the time that Spring calls an {@code afterCommit} callback. */
    private static void submitAlone(Connection connection, Consumer<Connection> submit) throws SQLException {
        connection.setAutoCommit(false);
        try {
            submit.accept(connection);
            connection.commit();
        } catch (SQLException | RuntimeException | Error e) {
            connection.rollback();
            throw e;
        } finally {
            connection.setAutoCommit(true);
        }
    }

    @Override
    public void beforeCompletion() {
        beforeTheCommit = true;
    }

    /** In an {@code afterCommit} callback the transaction still looks open, but Spring would not commit it again. */
    @Override
    public void afterCompletion(int status) {
        if (status == STATUS_COMMITTED && !beforeTheCommit) {
            try {
                connection.commit();
            } catch (SQLException e) {
                log.error("Durable work that was submitted after its transaction's commit may not have been stored", e);
            }
        }
    }
}
