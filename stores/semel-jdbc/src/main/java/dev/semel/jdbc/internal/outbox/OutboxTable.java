package dev.semel.jdbc.internal.outbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.store.Database;
import dev.semel.jdbc.internal.store.Schema;
import dev.semel.jdbc.internal.store.Startup;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** An open outbox table, which the writers and relays of one process share. Thread-safe. */
public final class OutboxTable {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);

    final Tables tables;
    final OutboxQueue queue;
    final OutboxSignal signal = new OutboxSignal();

    private final Startup startup;
    private final OutboxSql statements;
    private final NamespaceCheck namespaceCheck;
    private volatile @Nullable String insertRefusal;

    /** Checks or creates the table, and claims it for the namespace, or else for that of the store's Semel. */
    public OutboxTable(JdbcStore store, Database database, boolean createSchema, @Nullable String namespace) {
        tables = database.tables();
        startup = new Startup(store.dataSource(), connection -> database.dialect(), "the outbox");
        startup.run((connection, dialect) -> {
            Schema.OUTBOX.open(connection, dialect, tables, createSchema);
            return true;
        });
        statements = database.dialect().outboxSql(tables, database.protocol());
        queue = new OutboxQueue(tables, statements);
        namespaceCheck = new NamespaceCheck(store, tables, statements);
        Optional.ofNullable(namespace).or(namespaceCheck::namespaceOfStore).ifPresent(this::claimFor);
    }

    /** Writes the messages in the transaction that is open on the connection. */
    public void insert(Connection connection, List<OutboxMessage> messages) throws SQLException {
        if (connection.getAutoCommit()) {
            throw new IllegalArgumentException("The connection is in auto-commit mode, so the message would not commit"
                    + " together with your writes. Turn auto-commit off");
        }
        String refusal = insertRefusal;
        if (refusal != null) {
            throw new IllegalStateException(refusal);
        }
        namespaceCheck.checkWriter(connection);
        statements.insert(
                connection,
                messages.stream()
                        .map(message -> new OutboxSql.NewRow(
                                OutboxFormat.keyHash(message),
                                message.id().getBytes(UTF_8),
                                message.topic(),
                                OutboxFormat.encode(message)))
                        .toList());
        signal.messageAdded();
    }

    /** Makes this process's relays read the table now. */
    public void wakeRelay() {
        signal.wake();
    }

    /** Runs the work on a borrowed connection in auto-commit mode. */
    <T> T call(String failureMessage, Sql.Work<T> work) {
        try (Session session = Session.open(startup.dataSource(), tables.dialect(), TIMEOUT, connection -> () -> {})) {
            return session.run(work);
        } catch (SQLException e) {
            throw SqlFailure.of(tables.dialect(), e).report(failureMessage, e);
        }
    }

    /** @throws IllegalStateException if the outbox belongs to another namespace */
    void claimFor(String namespace) {
        if (namespaceCheck.isClaimedFor(namespace)) {
            return;
        }
        startup.run((connection, dialect) -> namespaceCheck.claim(connection, namespace))
                .ifPresent(refusal -> {
                    throw new IllegalStateException(refusal);
                });
    }

    String name() {
        return tables.sql("{p}outbox");
    }

    /** Makes {@link #insert} throw with this message. Null allows inserts again. */
    void refuseInserts(@Nullable String message) {
        insertRefusal = message;
    }
}
