package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A group of tables that has its own version number. The dialect supplies the script that creates them. */
public enum Schema {
    STORE(
            "",
            "JdbcStore.schema",
            "semel schema",
            List.of(
                    "SELECT {record} FROM {p}records r WHERE 1 = 0",
                    "SELECT name, holder, token, mark, deadline FROM {p}leases WHERE 1 = 0",
                    "SELECT name, total FROM {p}counters WHERE 1 = 0")),
    OUTBOX(
            "outbox",
            "Outbox.schema",
            "semel schema --outbox",
            List.of("SELECT seq, lane, created_at, retry_at, failures, held, rationed,"
                    + " message_id, topic, reason, {body} FROM {p}outbox WHERE 1 = 0"));

    private static final Logger log = LoggerFactory.getLogger(Schema.class);
    private static final int VERSION = 1;
    private static final String HISTORY_PROBE =
            "SELECT id, record_id, created_at, expires_at, payload FROM {p}history WHERE 1 = 0";

    private final String stem;
    private final String advice;

    @SuppressWarnings("ImmutableEnumChecker") // From List.of.
    private final List<String> probes;

    /** The probes are queries that fail if a column is missing. */
    Schema(String stem, String method, String command, List<String> probes) {
        this.stem = stem;
        this.advice = "Run the script that " + method + " returns, or that `" + command + " --dialect %s` prints";
        this.probes = probes;
    }

    /** Returns the script that creates the tables. Each statement ends with a semicolon and a line break. */
    public String script(SqlDialect dialect, String prefix) {
        return new Tables(dialect, prefix).sql(this == STORE ? dialect.storeTables() : dialect.outboxTables()) + "\n";
    }

    /** Checks the tables' version, and creates them if they are missing. A node that loses a race runs this again. */
    public void open(Connection connection, SqlDialect dialect, Tables tables, boolean mayCreate) throws SQLException {
        String subject = "its " + tables.prefix() + stem + "* tables";
        int version = version(connection, tables);
        if (version > VERSION) {
            throw new SQLException(subject + " have schema version " + version
                    + ", and this release of Semel knows only version " + VERSION + ". Upgrade Semel");
        }
        if (version < VERSION || (this == STORE && dialect.lacksInitialRows(connection, tables))) {
            String remedy = remedy(dialect);
            if (!mayCreate) {
                throw new SQLException(
                        subject + " are missing or incomplete, and creating them is turned off. " + remedy);
            }
            try {
                for (String statement : script(dialect, tables.prefix()).strip().split(";(\n|$)", 0)) {
                    Sql.execute(connection, statement);
                }
            } catch (SQLException e) {
                String reason =
                        String.valueOf(e.getMessage()).lines().findFirst().orElse("");
                throw Startup.lostRace(dialect, e)
                        ? e
                        : new SQLException(subject + " could not be created (" + reason + "). " + remedy, e);
            }
        }
        for (String probe : probes) {
            Sql.execute(connection, tables.sql(probe));
        }
    }

    /**
     * Returns whether the store's history table is usable, after trying to create it if that is allowed. The store
     * starts without it. The table does not raise the version, because a node of release 0.1.0 would then refuse to start.
     */
    static boolean openHistory(Connection connection, Tables tables, boolean mayCreate) throws SQLException {
        return succeeds(connection, tables, HISTORY_PROBE)
                || (mayCreate
                        && succeeds(connection, tables, "{history table}")
                        && succeeds(connection, tables, HISTORY_PROBE));
    }

    /** A user without the right to a table gets a different error from each database, so any error counts as a no. */
    private static boolean succeeds(Connection connection, Tables tables, String template) throws SQLException {
        try {
            Sql.execute(connection, tables.sql(template));
            return true;
        } catch (SQLException e) {
            if (Startup.lostRace(tables.dialect(), e)) {
                throw e;
            }
            log.debug("Could not read or create the history table", e);
            return false;
        }
    }

    String remedy(SqlDialect dialect) {
        return advice.formatted(dialect.product().toLowerCase(Locale.ROOT));
    }

    /** Returns the stored version, or 0 if the tables are missing or incomplete. */
    private int version(Connection connection, Tables tables) throws SQLException {
        String query = "SELECT max(version) FROM " + tables.prefix() + (stem.isEmpty() ? "" : stem + "_") + "version";
        try {
            return Sql.one(connection, query, row -> row.getInt(1));
        } catch (SQLException e) {
            if (tables.dialect().reportsMissingTable(e)) {
                return 0;
            }
            throw e;
        }
    }
}
