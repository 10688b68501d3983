package dev.semel.jdbc;

import dev.semel.internal.Checks;
import dev.semel.jdbc.internal.dialect.DialectRegistry;
import dev.semel.jdbc.internal.outbox.OutboxAdmin;
import dev.semel.jdbc.internal.outbox.OutboxTable;
import dev.semel.jdbc.internal.store.Schema;
import dev.semel.store.Page;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A table of messages that commit with the application's own writes. An {@link OutboxRelay} publishes each at least
 * once, always under the same ID, and then deletes it.
 *
 * <p>Messages with one topic and key are published in the order in which they were added, provided that their
 * transactions did not overlap. If they can overlap, add the message after locking or updating the row that it is
 * about.
 *
 * <p>An outbox belongs to the first namespace that uses it. Another application in the same database needs a
 * {@linkplain JdbcStore.Builder#tablePrefix table prefix} of its own.
 *
 * <p>The methods that take no connection borrow one, and throw {@link StoreException} if the database fails.
 * Thread-safe.
 */
public final class Outbox {
    private final OutboxTable table;
    private final OutboxAdmin admin;

    private Outbox(JdbcStore store, boolean createSchema, @Nullable String namespace) {
        table = new OutboxTable(store, store.database(), createSchema, namespace);
        admin = new OutboxAdmin(table);
    }

    /**
     * Opens the outbox in the store's database, under its table prefix, and creates the table if it is missing. Several
     * nodes may do so at once. Share one instance in a process, so that its relay is notified of every message.
     *
     * <p>Its namespace is that of its relay or of the Semel on this store, or else {@code default}.
     *
     * @throws IllegalStateException if the outbox belongs to another namespace
     * @throws StoreException if the table cannot be created, or belongs to a newer version of Semel
     */
    public static Outbox create(JdbcStore store) {
        return new Outbox(store, true, null);
    }

    /** Does the same as {@link #create(JdbcStore)}, for a store that has no Semel in this process, or several. */
    public static Outbox create(JdbcStore store, String namespace) {
        return new Outbox(store, true, Checks.name("namespace", namespace));
    }

    /** Does the same as {@link #create(JdbcStore)}, except that a missing table is an error. */
    public static Outbox open(JdbcStore store) {
        return new Outbox(store, false, null);
    }

    /** Does the same as {@link #create(JdbcStore, String)}, except that a missing table is an error. */
    public static Outbox open(JdbcStore store, String namespace) {
        return new Outbox(store, false, Checks.name("namespace", namespace));
    }

    /** Returns the script that creates the outbox's tables, in the same form as {@link JdbcStore#schema}. */
    public static String schema(Dialect dialect, String tablePrefix) {
        return Schema.OUTBOX.script(DialectRegistry.get(dialect), tablePrefix);
    }

    /**
     * Writes a message in the transaction that is open on the connection. It is published if the transaction commits.
     *
     * @throws IllegalArgumentException if the connection is in auto-commit mode, or the message is over 8 MiB
     * @throws IllegalStateException if the outbox belongs to another namespace, or to another cluster than its relay's
     */
    public void add(Connection connection, OutboxMessage message) throws SQLException {
        addAll(connection, List.of(message));
    }

    /** Does the same as {@link #add} for each message in order, in few round trips. */
    public void addAll(Connection connection, List<OutboxMessage> messages) throws SQLException {
        table.insert(connection, messages);
    }

    /**
     * Makes this process's relay read the table now. A relay already reads it often after each {@link #add}, so this
     * only helps after a commit that came long after its message.
     */
    public void wake() {
        table.wakeRelay();
    }

    /** Counts the unsent messages. It reads all of them, so call it at most once every few seconds. */
    public OutboxBacklog backlog() {
        return new OutboxBacklog(admin.countUnsent());
    }

    /**
     * Returns one page of the messages that could not be sent, oldest first.
     *
     * @param cursor null for the first page, and then {@link Page#next} of the previous page
     * @param limit from 1 to 1,000
     */
    public Page<BlockedMessage> blocked(@Nullable String cursor, int limit) {
        Page<OutboxAdmin.BlockedRow> rows = admin.listBlocked(cursor, limit);
        return new Page<>(rows.items().stream().map(BlockedMessage::new).toList(), rows.next());
    }

    /**
     * Makes the relay retry a blocked message now, instead of at its next scheduled time.
     *
     * @return whether a blocked message has this ID
     */
    public boolean retry(String messageId) {
        return admin.retry(messageId);
    }

    /**
     * Deletes a blocked message permanently, so that the later messages with its key can be sent. A retry that has
     * already started may still deliver it.
     *
     * @return whether a blocked message had this ID
     */
    public boolean drop(String messageId) {
        return admin.drop(messageId);
    }

    OutboxTable table() {
        return table;
    }
}
