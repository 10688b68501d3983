package dev.semel.jdbc.internal.outbox;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.jdbc.internal.store.Schema;
import dev.semel.jdbc.internal.store.Startup;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Locale;

/**
 * The outbox's tables, per dialect. As in {@link Schema}, every statement can be repeated and the version row comes
 * last. A {@code seq} is never reused, so a relay that was paused cannot delete a newer message by mistake.
 */
public final class OutboxSchema {
    private static final int VERSION = 1;

    private static final String SQLITE = """
            CREATE TABLE IF NOT EXISTS {p}outbox (
                seq        INTEGER PRIMARY KEY AUTOINCREMENT,
                lane       INTEGER NOT NULL,
                created_at INTEGER NOT NULL,
                retry_at   INTEGER NOT NULL DEFAULT 0,
                failures   INTEGER NOT NULL DEFAULT 0,
                held       INTEGER NOT NULL DEFAULT 0,
                rationed   INTEGER NOT NULL DEFAULT 0,
                message_id BLOB    NOT NULL,
                topic      TEXT    NOT NULL,
                reason     BLOB,
                body       BLOB    NOT NULL
            );
            CREATE INDEX IF NOT EXISTS {p}outbox_ready ON {p}outbox (seq) WHERE held = FALSE;
            CREATE INDEX IF NOT EXISTS {p}outbox_held ON {p}outbox (lane, seq) WHERE held = TRUE;
            CREATE TABLE IF NOT EXISTS {p}outbox_version (version INTEGER NOT NULL PRIMARY KEY);
            INSERT INTO {p}outbox_version (version) VALUES (1) ON CONFLICT DO NOTHING;
            """;

    private static final String POSTGRESQL = """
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

    private static final String MYSQL = """
            CREATE TABLE IF NOT EXISTS {p}outbox (
                seq        BIGINT          NOT NULL AUTO_INCREMENT PRIMARY KEY,
                lane       BIGINT          NOT NULL,
                created_at BIGINT          NOT NULL,
                retry_at   BIGINT          NOT NULL DEFAULT 0,
                failures   INTEGER         NOT NULL DEFAULT 0,
                held       BOOLEAN         NOT NULL DEFAULT FALSE,
                rationed   BOOLEAN         NOT NULL DEFAULT FALSE,
                message_id VARBINARY(255)  NOT NULL,
                topic      VARCHAR(255)    NOT NULL,
                reason     VARBINARY(2000),
                {body}     LONGBLOB        NOT NULL,
                INDEX by_seq (held, seq),
                INDEX by_lane (held, lane, seq)
            ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
            CREATE TABLE IF NOT EXISTS {p}outbox_version (version INTEGER NOT NULL PRIMARY KEY) ENGINE = InnoDB;
            INSERT IGNORE INTO {p}outbox_version (version) VALUES (1);
            """;

    private static final String H2 = """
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
                body       VARBINARY       NOT NULL,
                UNIQUE (held, lane, seq)
            );
            CREATE TABLE IF NOT EXISTS {p}outbox_version (version INTEGER NOT NULL PRIMARY KEY);
            MERGE INTO {p}outbox_version (version) KEY (version) VALUES (1);
            """;

    private static final String PROBE = "SELECT seq, lane, created_at, retry_at, failures, held, rationed,"
            + " message_id, topic, reason, {body} FROM {p}outbox WHERE 1 = 0";

    private OutboxSchema() {}

    public static String script(Tables tables) {
        String template = switch (tables.dialect()) {
            case SQLITE -> SQLITE;
            case POSTGRESQL -> POSTGRESQL;
            case MYSQL, MARIADB -> MYSQL;
            case H2 -> H2;
        };
        return tables.sql(template) + "\n";
    }

    /** Checks or creates this version's tables. A node that loses a race to create them runs this again. */
    static Tables open(Connection connection, Tables tables, boolean create) throws SQLException {
        int version = Startup.version(connection, tables.sql("{p}outbox_version"));
        if (version > VERSION) {
            throw new SQLException("its table has schema version " + version
                    + ", and this release of Semel knows only version " + VERSION + ". Upgrade Semel");
        }
        if (version < VERSION) {
            create(connection, tables, create);
        }
        Sql.execute(connection, tables.sql(PROBE));
        return tables;
    }

    private static void create(Connection connection, Tables tables, boolean allowed) throws SQLException {
        String advice = "Run the script that Outbox.schema returns, or that `semel schema --outbox --dialect "
                + tables.dialect().name().toLowerCase(Locale.ROOT) + "` prints";
        if (!allowed) {
            throw new SQLException("its table is missing, and creating it is turned off. " + advice);
        }
        try {
            for (String statement : script(tables).strip().split(";\n", -1)) {
                Sql.execute(connection, statement);
            }
        } catch (SQLException e) {
            if (Startup.lostRace(tables.dialect(), e)) {
                throw e;
            }
            String refusal = String.valueOf(e.getMessage()).lines().findFirst().orElse("");
            throw new SQLException("its table could not be created (" + refusal + "). " + advice, e);
        }
    }
}
