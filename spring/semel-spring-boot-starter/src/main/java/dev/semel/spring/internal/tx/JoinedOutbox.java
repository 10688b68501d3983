package dev.semel.spring.internal.tx;

import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.spring.TransactionalOutbox;
import dev.semel.spring.internal.tenant.DataSourceRouter;
import javax.sql.DataSource;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/** Writes outbox messages in the transaction that Spring has opened. */
public final class JoinedOutbox implements TransactionalOutbox {
    private final Outbox outbox;
    private final DataSource dataSource;
    private final JdbcTemplate jdbc;
    /** One object, so that it is registered once however many messages a transaction has. */
    private final TransactionSynchronization wakeRelay;

    public JoinedOutbox(Outbox outbox, DataSource dataSource) {
        this.outbox = outbox;
        this.dataSource = ManagedDataSource.behindProxy(dataSource);
        jdbc = new JdbcTemplate(this.dataSource);
        wakeRelay = new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                outbox.wake();
            }
        };
    }

    @Override
    public void send(OutboxMessage message) {
        DataSourceRouter router = ManagedDataSource.routerInUse(dataSource).orElse(null);
        if (router == null) {
            add(message);
        } else {
            router.checkChooses(dataSource, "An outbox message");
            new JoinedOutbox(outbox, router.outer()).add(message);
        }
    }

    private void add(OutboxMessage message) {
        if (!ManagedDataSource.hasTransaction(dataSource)) {
            throw new IllegalStateException("The message was not sent, because it has no transaction to commit with."
                    + " Send it from a @Transactional method on the database of Semel's store");
        }
        jdbc.execute((ConnectionCallback<Boolean>) connection -> {
            outbox.add(connection, message);
            return true;
        });
        TransactionSynchronizationManager.registerSynchronization(wakeRelay);
    }
}
