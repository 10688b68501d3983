package dev.semel.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.internal.Checks;
import dev.semel.jdbc.internal.outbox.NamespaceCheck;
import dev.semel.jdbc.internal.outbox.OutboxFormat;
import dev.semel.jdbc.internal.outbox.OutboxQueue;
import dev.semel.jdbc.internal.outbox.OutboxSchema;
import dev.semel.jdbc.internal.outbox.OutboxSignal;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.store.Startup;
import dev.semel.store.Page;
import dev.semel.store.StoreException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A table of messages that commit with the application's own writes. An {@link OutboxRelay} publishes each at least
 * once, always under the same ID, and then deletes it.
 *
 * <p>Messages with one topic and key are published in the order in which they were added, provided that their
 * transactions did not overlap. Where they might, add the message after locking or updating the row that it is about.
 *
 * <p>An outbox belongs to the first namespace that uses it. Another application in the same database needs a {@linkplain
 * JdbcStore.Builder#tablePrefix table prefix} of its own.
 *
 * <p>The methods without a connection borrow one, and throw {@link StoreException} if the database fails. Thread-safe.
 */
public final class Outbox {
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final int LARGEST_PAGE = 1_000;

    private static final String INSERT =
            "INSERT INTO {p}outbox (lane, created_at, message_id, topic, {body}) VALUES (?, {now}, ?, ?, ?)";
    private static final String BACKLOG =
            "SELECT count(*), count(CASE WHEN failures > 0 THEN 1 END)," + " {now} - min(created_at) FROM {p}outbox";
    private static final String BLOCKED =
            "SELECT seq FROM {p}outbox WHERE failures > 0 AND seq > ? ORDER BY seq LIMIT ?";
    private static final String BLOCKED_AS = "SELECT seq FROM {p}outbox WHERE failures > 0 AND message_id = ?";
    private static final String DETAILS =
            "SELECT message_id, topic, {body}, created_at, failures, reason FROM {p}outbox WHERE seq = ?";

    private final DataSource dataSource;
    private final Tables tables;
    private final String insert;
    private final OutboxQueue queue;
    private final NamespaceCheck owner;
    private volatile @Nullable String refusal;
    private final OutboxSignal bell = new OutboxSignal();

    private Outbox(JdbcStore store, boolean createSchema, @Nullable String namespace) {
        dataSource = store.dataSource();
        tables = new Startup(dataSource, store.tables().prefix(), createSchema, "the outbox")
                .run((connection, found) -> OutboxSchema.open(connection, found, createSchema));
        insert = tables.sql(INSERT);
        queue = new OutboxQueue(tables, store.protocol());
        owner = new NamespaceCheck(store);
        Optional.ofNullable(namespace).or(owner::namespaceOfStore).ifPresent(this::claimFor);
    }

    /**
     * The outbox in the store's database, under its table prefix. It creates the table if need be, which several nodes
     * may do at once. Share one in a process, so that its relay hears of every message.
     *
     * <p>It writes for the namespace of its relay or of the Semel on this store, or else for {@code default}.
     *
     * @throws IllegalStateException if the outbox belongs to another namespace
     * @throws StoreException if the table cannot be created, or belongs to a newer version of Semel
     */
    public static Outbox create(JdbcStore store) {
        return new Outbox(store, true, null);
    }

    /** The same as {@link #create(JdbcStore)}, for a store that has no Semel in this process, or several. */
    public static Outbox create(JdbcStore store, String namespace) {
        return new Outbox(store, true, Checks.name("namespace", namespace));
    }

    /** The same as {@link #create(JdbcStore)}, except that a missing table is an error. */
    public static Outbox open(JdbcStore store) {
        return new Outbox(store, false, null);
    }

    /** The same as {@link #create(JdbcStore, String)}, except that a missing table is an error. */
    public static Outbox open(JdbcStore store, String namespace) {
        return new Outbox(store, false, Checks.name("namespace", namespace));
    }

    /** The script that creates the outbox's tables, in the form of {@link JdbcStore#schema}. */
    public static String schema(Dialect dialect, String tablePrefix) {
        return OutboxSchema.script(new Tables(dialect, tablePrefix));
    }

    /**
     * Writes a message in the transaction that is open on the connection. It is published if that commits.
     *
     * @throws IllegalArgumentException if the connection is in auto-commit mode, or the message is over 8 MiB
     * @throws IllegalStateException if the outbox belongs to another namespace, or to another cluster than its relay's
     */
    public void add(Connection connection, OutboxMessage message) throws SQLException {
        addAll(connection, List.of(message));
    }

    /** The same as {@link #add} for each message in turn, as one JDBC batch. */
    public void addAll(Connection connection, List<OutboxMessage> messages) throws SQLException {
        if (connection.getAutoCommit()) {
            throw new IllegalArgumentException("The connection is in auto-commit mode, so the message would not commit"
                    + " together with your writes. Turn auto-commit off");
        }
        String refused = refusal;
        if (refused != null) {
            throw new IllegalStateException(refused);
        }
        owner.checkWriter(connection);
        List<byte[]> bodies = messages.stream().map(OutboxFormat::encode).toList();
        try (PreparedStatement statement = connection.prepareStatement(insert)) {
            for (int i = 0; i < messages.size(); i++) {
                OutboxMessage message = messages.get(i);
                byte[] id = message.id().getBytes(UTF_8);
                Sql.bind(statement, OutboxFormat.lane(message), id, message.topic(), bodies.get(i))
                        .addBatch();
            }
            statement.executeBatch();
        }
        bell.added();
    }

    /**
     * Makes this process's relay look at the table now. A relay already looks closely after each {@link #add}, so this
     * is only worth calling after a commit that came long after its message.
     */
    public void wake() {
        bell.ring();
    }

    /** Counts what is unsent. It reads the whole backlog, so call it every few seconds at most. */
    public OutboxBacklog backlog() {
        return call(
                "Could not measure the outbox",
                connection -> Sql.query(
                                connection,
                                tables.sql(BACKLOG),
                                row -> new OutboxBacklog(
                                        row.getLong(1), row.getLong(2), Duration.ofMillis(Math.max(0, row.getLong(3)))))
                        .get(0));
    }

    /**
     * One page of the messages that could not be sent, oldest first.
     *
     * @param cursor null for the first page, and then what the page before gave
     * @param limit from 1 to 1,000
     */
    public Page<BlockedMessage> blocked(@Nullable String cursor, int limit) {
        if (limit < 1 || limit > LARGEST_PAGE) {
            throw new IllegalArgumentException("The limit must be from 1 to " + LARGEST_PAGE + ", not " + limit);
        }
        if (cursor != null && !cursor.matches("\\d{1,18}")) {
            throw new IllegalArgumentException("That is not a cursor that a page of blocked messages gave");
        }
        long after = cursor == null ? 0 : Long.parseLong(cursor);
        return call("Could not list the blocked messages", connection -> {
            List<Long> seqs = Sql.query(connection, tables.sql(BLOCKED), row -> row.getLong(1), after, limit + 1);
            List<BlockedMessage> page = new ArrayList<>();
            // One at a time, because messages are often blocked for being huge.
            for (long seq : seqs.subList(0, Math.min(limit, seqs.size()))) {
                page.addAll(details(connection, seq));
            }
            return new Page<>(page, seqs.size() > limit ? String.valueOf(seqs.get(limit - 1)) : null);
        });
    }

    private List<BlockedMessage> details(Connection connection, long seq) throws SQLException {
        return Sql.query(
                connection,
                tables.sql(DETAILS),
                row -> new BlockedMessage(
                        new String(row.getBytes(1), UTF_8),
                        row.getString(2),
                        keyIn(row.getBytes(3)),
                        Instant.ofEpochMilli(row.getLong(4)),
                        row.getInt(5),
                        new String(row.getBytes(6), UTF_8)),
                seq);
    }

    private static byte @Nullable [] keyIn(byte[] body) {
        try {
            return OutboxFormat.decode(body).key();
        } catch (Publisher.Unsendable e) {
            return null;
        }
    }

    /**
     * Has the relay try a blocked message again now, rather than at its next regular try.
     *
     * @return whether a blocked message has this ID
     */
    public boolean retry(String messageId) {
        return repair("Could not retry the message", messageId, queue::hasten);
    }

    /**
     * Deletes a blocked message for good, which lets the later messages of its key go. A try that is already under way
     * may still deliver it.
     *
     * @return whether a blocked message had this ID
     */
    public boolean drop(String messageId) {
        return repair("Could not drop the message", messageId, queue::delete);
    }

    private interface Repair {
        void apply(Connection connection, List<Long> seqs) throws SQLException;
    }

    private boolean repair(String what, String messageId, Repair repair) {
        boolean found = call(what, connection -> {
            List<Long> seqs =
                    Sql.query(connection, tables.sql(BLOCKED_AS), row -> row.getLong(1), messageId.getBytes(UTF_8));
            repair.apply(connection, seqs);
            return !seqs.isEmpty();
        });
        bell.repaired();
        return found;
    }

    /** Does something on a borrowed connection, where each statement commits by itself. */
    <T> T call(String what, Sql.Work<T> work) {
        try (Session session = Session.open(dataSource, TIMEOUT, connection -> () -> {})) {
            return session.run(tables.dialect(), work);
        } catch (SQLException e) {
            throw SqlFailure.of(tables.dialect(), e).report(what, e);
        }
    }

    /** @throws IllegalStateException if the outbox belongs to another namespace */
    void claimFor(String namespace) {
        if (owner.isClaimedFor(namespace)) {
            return;
        }
        new Startup(dataSource, tables.prefix(), false, "the outbox")
                .run((connection, found) -> owner.claim(connection, namespace))
                .ifPresent(refusal -> {
                    throw new IllegalStateException(refusal);
                });
    }

    Tables tables() {
        return tables;
    }

    String tableName() {
        return tables.sql("{p}outbox");
    }

    OutboxQueue queue() {
        return queue;
    }

    OutboxSignal bell() {
        return bell;
    }

    /** Makes {@link #add} throw with this message, or with null accept messages again. */
    void refuseMessages(@Nullable String why) {
        refusal = why;
    }
}
