package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.internal.VendorErrors;
import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.dialect.OutboxSql;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.dialect.UnsupportedProducts;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.guard.Identifier;
import dev.semel.jdbc.internal.guard.TableWriter;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.transaction.SqlTransactions;
import dev.semel.jdbc.internal.transaction.TransactionProtocol;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. */
public final class PostgresDialect extends SqlDialect {
    /**
     * The server's default compression takes most of the time of storing a large result. This does nothing on a server
     * without LZ4, and never waits for a table that is in use. It is one line in plain quotes, so that no migration tool
     * splits it.
     */
    private static final String PREFER_LZ4 = "DO 'BEGIN LOCK {p}records NOWAIT;"
            + " EXECUTE ''ALTER TABLE {p}records ALTER payload SET COMPRESSION lz4'';"
            + " EXCEPTION WHEN lock_not_available OR syntax_error OR feature_not_supported THEN NULL; END'";

    private static final Map<String, String> FRAGMENTS = Map.of(
            "now", "floor(date_part('epoch', statement_timestamp()) * 1000)::bigint",
            "begin", "BEGIN",
            "limit", "LIMIT %s",
            "varbinary", "bytea",
            "prefer fast compression", PREFER_LZ4,
            "held before", PostgresOutboxSql.HELD_BEFORE);

    public PostgresDialect() {
        super("PostgreSQL", "13.0", FRAGMENTS);
    }

    @Override
    protected SqlFailure classify(SQLException e) {
        return switch (String.valueOf(e.getSQLState())) {
            case "23505", "40001", "40P01" -> SqlFailure.RACED; // duplicate key, serialization failure, deadlock
            case "55P03", "53200" -> SqlFailure.BLOCKED; // lock timeout, lock table full
            case "53100", "54000" -> SqlFailure.NO_ROOM; // disk full, value too large
            // The transaction had already failed, or a PL/pgSQL function raised an error.
            default -> SqlFailure.hasState(e, "25P02", "P0") ? SqlFailure.REFUSED : SqlFailure.ofStandardState(e);
        };
    }

    @Override
    public VendorErrors.@Nullable Meaning meaningOf(SQLException e) {
        // Deadlock, out of resources, shutting down, I/O error, lock timeout.
        if (SqlFailure.hasState(e, "40P01", "53", "57P", "58", "55P03")) {
            return VendorErrors.Meaning.OUTAGE;
        }
        return SqlFailure.hasState(e, "42501", "42P01") ? VendorErrors.Meaning.UNCLEAR : null; // no rights, no table
    }

    @Override
    public boolean reportsMissingTable(SQLException e) {
        return SqlFailure.hasState(e, "42P01");
    }

    @Override
    public boolean reportsExistingObject(SQLException e) {
        return SqlFailure.hasState(e, "42P07", "42710");
    }

    /** Returns whether the server refused to answer a query, and was not out of resources or shutting down. */
    static boolean isDenial(SQLException e) {
        return SqlFailure.isServerError(e) && !SqlFailure.hasState(e, "53", "57");
    }

    @Override
    protected void avoidHost(Connection connection) {
        PostgresHosts.avoid(connection);
    }

    @Override
    public void checkConnection(Connection connection) throws SQLException {
        UnsupportedProducts.refuse(Sql.one(connection, "SELECT version()", row -> row.getString(1)));
        // The driver can wrap each send in a savepoint of its own. Releasing that also releases Semel's savepoints.
        connection.setAutoCommit(false);
        try {
            Sql.execute(connection, "SELECT 1");
            new PostgresScript(connection)
                    .add("SELECT 1")
                    .add("SAVEPOINT semel_trial")
                    .run();
            Sql.execute(connection, "RELEASE SAVEPOINT semel_trial");
        } catch (SQLException e) {
            String problem = "the driver releases Semel's savepoints, so work could not be undone. Take"
                    + " cleanupSavepoints=true out of the URL";
            throw SqlFailure.hasState(e, "3B001") ? new SQLException(problem, e) : e;
        } finally {
            Sql.quietly(connection::rollback);
            connection.setAutoCommit(true);
        }
    }

    @Override
    public Durability durability(Tables tables, LossPolicy policy) {
        return new PostgresDurability(tables, policy);
    }

    @Override
    public BatchProtocol batchProtocol(Connection connection, Tables tables, Durability durability) {
        return new PostgresProtocol(tables, (PostgresDurability) durability);
    }

    @Override
    public TransactionProtocol.Factory transactionProtocols(SqlTransactions store) {
        return new PostgresTransactions(store);
    }

    @Override
    public TableWriter tableWriter(Connection connection, List<Identifier> table) {
        return new PostgresTableWriter(connection, this, table);
    }

    @Override
    public OutboxSql outboxSql(Tables tables, BatchProtocol protocol) {
        return new PostgresOutboxSql(tables, protocol);
    }

    @Override
    public String storeTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}records (
                    stamp      bigint  NOT NULL,
                    created_at bigint  NOT NULL,
                    deadline   bigint  NOT NULL,
                    completed  boolean NOT NULL,
                    id         bytea   PRIMARY KEY,
                    header     bytea   NOT NULL,
                    payload    bytea   NOT NULL
                ) WITH (autovacuum_vacuum_scale_factor = 0.02, autovacuum_vacuum_threshold = 10000);
                CREATE INDEX IF NOT EXISTS {p}records_unfinished ON {p}records (deadline) WHERE NOT completed;
                CREATE INDEX IF NOT EXISTS {p}records_completed ON {p}records (deadline) WHERE completed;
                {prefer fast compression};
                {lease and counter tables};
                {history table};
                CREATE TABLE IF NOT EXISTS {p}version (version integer PRIMARY KEY);
                INSERT INTO {p}version (version) VALUES (1) ON CONFLICT DO NOTHING;
                """;
    }

    @Override
    public String outboxTables() {
        return """
                CREATE TABLE IF NOT EXISTS {p}outbox (
                    seq        bigint  GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
                    lane       bigint  NOT NULL,
                    created_at bigint  NOT NULL,
                    retry_at   bigint  NOT NULL DEFAULT 0,
                    failures   integer NOT NULL DEFAULT 0,
                    held       boolean NOT NULL DEFAULT FALSE,
                    rationed   boolean NOT NULL DEFAULT FALSE,
                    message_id bytea   NOT NULL,
                    topic      text    NOT NULL,
                    reason     bytea,
                    body       bytea   NOT NULL
                ) WITH (autovacuum_vacuum_scale_factor = 0, autovacuum_vacuum_threshold = 10000, vacuum_truncate = false);
                CREATE INDEX IF NOT EXISTS {p}outbox_ready ON {p}outbox (seq) WHERE NOT held;
                CREATE INDEX IF NOT EXISTS {p}outbox_held ON {p}outbox (lane, seq) WHERE held;
                CREATE TABLE IF NOT EXISTS {p}outbox_version (version integer PRIMARY KEY);
                INSERT INTO {p}outbox_version (version) VALUES (1) ON CONFLICT DO NOTHING;
                """;
    }
}
