package dev.semel.jdbc.internal.dialect;

import dev.semel.internal.VendorErrors;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.batch.RowByRowProtocol;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.transaction.RowByRowTransaction;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Everything that differs between databases. No other class asks which database it is talking to.
 *
 * <p>To add a database, extend this class and add a constant to {@link Dialect}. Each default is standard SQL, so
 * override only what the database does differently, here and in {@link DatabaseTraits}. Then run the store contract and
 * the transactional contract on it, as the tests do for {@code StandardDialect}.
 */
public abstract class SqlDialect extends DatabaseTraits {
    private final String product;
    private final String minVersion;

    /**
     * Describes a database.
     *
     * @param product the name that its driver reports
     * @param minVersion the oldest supported version, as {@code major.minor}
     * @param fragments the text for {@code now}, and for each other placeholder whose standard text does not work
     */
    protected SqlDialect(String product, String minVersion, Map<String, String> fragments) {
        super(fragments);
        this.product = product;
        this.minVersion = minVersion;
    }

    public final String product() {
        return product;
    }

    final String minVersion() {
        return minVersion;
    }

    /** Returns the server's version if what the driver reports is this database, and otherwise null. */
    protected @Nullable String recognize(String reportedProduct, String reportedVersion) {
        return reportedProduct.equals(product) ? reportedVersion : null;
    }

    /** Refuses, at start-up, a server or a setting with which first calls would work and later ones fail. */
    public void checkConnection(Connection connection) throws SQLException {}

    /** Returns the durability checks. The default can check nothing, so the user must set {@code assumeDurable}. */
    public Durability durability(Tables tables, LossPolicy policy) {
        return connection -> policy.reportUnverified("whether it syncs each commit");
    }

    /** Returns the statements of leased calls. The connection serves to ask the server what it supports. */
    public BatchProtocol batchProtocol(Connection connection, Tables tables, Durability durability)
            throws SQLException {
        return new RowByRowProtocol(tables);
    }

    /** Returns the statements of transactional calls. */
    public TransactionProtocol.Factory transactionProtocols(SqlTransactions store) {
        return (connection, joined) -> new RowByRowTransaction(store, connection, joined);
    }

    /** Returns the statements of guarded writes. */
    public TableWriter tableWriter(Connection connection, List<Identifier> table) throws SQLException {
        return new TableWriter(connection, this, table);
    }

    /** Returns the statements of the outbox's relay. */
    public OutboxSql outboxSql(Tables tables, BatchProtocol protocol) {
        return new OutboxSql(tables);
    }

    /** Returns what an inbox should conclude from one of this database's own error codes, or null for other errors. */
    public VendorErrors.@Nullable Meaning meaningOf(SQLException e) {
        return null;
    }

    /** Returns whether two sessions of one process may create the same tables at once. The default is true. */
    public boolean allowsConcurrentDdl() {
        return true;
    }

    /** Returns whether the store's tables lack rows that {@link #storeTables} inserts. The default is false. */
    public boolean lacksInitialRows(Connection connection, Tables tables) throws SQLException {
        return false;
    }

    /**
     * Returns the script that creates the store's tables. Every statement must be repeatable, and the version row must
     * come last. A node that finds the row then finds everything, and any other node can run the script from the start.
     */
    public String storeTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}records (
                    id         VARBINARY(271)  NOT NULL PRIMARY KEY,
                    stamp      BIGINT          NOT NULL,
                    completed  BOOLEAN         NOT NULL,
                    created_at BIGINT          NOT NULL,
                    deadline   BIGINT          NOT NULL,
                    header     VARBINARY(4096) NOT NULL,
                    payload    {blob}       NOT NULL
                );
                CREATE INDEX IF NOT EXISTS {p}records_deadline ON {p}records (completed, deadline, id);
                {lease and counter tables};
                {history table};
                CREATE TABLE IF NOT EXISTS {p}version (version INTEGER NOT NULL PRIMARY KEY);
                {insert version:version};
                """;
    }

    /**
     * Returns the script that creates the outbox's tables, under the rules of {@link #storeTables}. A {@code seq} must
     * never be reused, so that a late relay cannot delete a newer message by mistake.
     */
    public String outboxTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}outbox (
                    seq        BIGINT          GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
                    lane       BIGINT          NOT NULL,
                    created_at BIGINT          NOT NULL,
                    retry_at   BIGINT          DEFAULT 0 NOT NULL,
                    failures   INTEGER         DEFAULT 0 NOT NULL,
                    held       BOOLEAN         DEFAULT FALSE NOT NULL,
                    rationed   BOOLEAN         DEFAULT FALSE NOT NULL,
                    message_id VARBINARY(255)  NOT NULL,
                    topic      VARCHAR(255)    NOT NULL,
                    reason     VARBINARY(2000),
                    body       {blob}       NOT NULL,
                    UNIQUE (held, lane, seq)
                );
                CREATE TABLE IF NOT EXISTS {p}outbox_version (version INTEGER NOT NULL PRIMARY KEY);
                {insert version:outbox_version};
                """;
    }
}
