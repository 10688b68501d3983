package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.durability.AbandonedCommits;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** PostgreSQL. Each transaction that holds a write of Semel's makes its own commit synchronous. */
public final class PostgresDurability implements Durability {
    /** Is always true. Only {@code remote_apply} promises more than {@code on}. The setting ends with the transaction. */
    static final String SYNCHRONOUS = """
            CASE WHEN current_setting('synchronous_commit') IN ('on', 'remote_apply') THEN TRUE
                 ELSE set_config('synchronous_commit', 'on', true) IS NOT NULL END""";

    private static final String SETTINGS =
            "SELECT pg_is_in_recovery(), current_setting('transaction_read_only'), current_setting('fsync', true)";

    /** Also checks each partition of the tables. */
    private static final String UNLOGGED = """
            SELECT c.oid::regclass::text
            FROM unnest(ARRAY['{p}records', '{p}leases', '{p}counters']::regclass[] || to_regclass('{p}history'))
                AS own (id), pg_class c
            WHERE c.relpersistence <> 'p' AND c.oid = ANY (own.id::oid || ARRAY(SELECT relid::oid FROM pg_partition_tree(own.id)))
            """;

    private static final String WAITING = """
            SELECT count(*) FROM pg_stat_activity
            WHERE wait_event = 'SyncRep' AND datname = current_database() AND usename = session_user
              AND query_start < clock_timestamp() - ? * interval '1 millisecond'
            """;

    private final String unlogged;
    private final LossPolicy policy;
    private final PostgresTimeline timeline = new PostgresTimeline();
    private final AbandonedCommits abandoned = new AbandonedCommits(WAITING);

    private record Settings(
            boolean standby, boolean readOnly, @Nullable String fsync) {}

    public PostgresDurability(Tables tables, LossPolicy policy) {
        this.unlogged = tables.sql(UNLOGGED);
        this.policy = policy;
    }

    /**
     * Returns the start of a query that makes its transaction's commit synchronous, and fails on a server that is not
     * the current primary. It is sent with the writes, because a pooler may send each transaction to another server.
     * Pass its row to {@link #readGuard}, and a failure to {@link PostgresTimeline#explain}.
     */
    String guard() {
        return "SELECT " + timeline.guard() + ", " + SYNCHRONOUS;
    }

    /** Returns the first column of {@link #guard}, for a write that has {@link #SYNCHRONOUS} in it. */
    String timelineGuard() {
        return timeline.guard();
    }

    boolean readGuard(ResultSet row) throws SQLException {
        timeline.advance(row.getString(1));
        return true;
    }

    @Override
    public void checkServer(Connection connection) throws SQLException {
        Settings settings = Sql.one(
                connection,
                SETTINGS,
                row -> new Settings(row.getBoolean(1), "on".equals(row.getString(2)), row.getString(3)));
        if (settings.standby() || settings.readOnly()) {
            throw SqlFailure.WRONG_SERVER.exception(
                    settings.standby()
                            ? "the server is a read-only standby. Connect to the primary"
                            : "the database is read-only. Turn default_transaction_read_only off");
        }
        timeline.check(connection);
        if (settings.fsync() == null) {
            policy.reportUnverified("fsync");
        } else if (!settings.fsync().equals("on")) {
            policy.reportLoss("fsync is off", "Turn it on");
        }
        abandoned.checkNoneWaits(connection);
    }

    @Override
    public void checkTables(Connection connection) throws SQLException {
        List<String> tables;
        try {
            tables = Sql.query(connection, unlogged, row -> row.getString(1));
        } catch (SQLException e) {
            if (!PostgresDialect.isDenial(e)) {
                throw e;
            }
            policy.reportUnverified("whether the tables are logged");
            return;
        }
        if (!tables.isEmpty()) {
            policy.reportLoss(tables.get(0) + " is not logged", "Run ALTER TABLE " + tables.get(0) + " SET LOGGED");
        }
    }

    @Override
    public void beforeClaim(Connection connection, boolean joined) throws SQLException {
        if (!joined) {
            abandoned.checkNoneWaits(connection);
        }
    }

    @Override
    public void commitAbandoned() {
        abandoned.add();
    }
}
