package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.sql.Tables;
import java.util.Arrays;
import java.util.List;

/**
 * The tables, per dialect. Every statement can be repeated, and the version row comes last, so a node that finds the
 * row finds everything else, and one that does not can run the script from the top.
 */
public final class Schema {
    static final int VERSION = 1;

    private static final String SQLITE = """
            CREATE TABLE IF NOT EXISTS {p}records (
                id         BLOB    NOT NULL PRIMARY KEY,
                stamp      INTEGER NOT NULL,
                completed  INTEGER NOT NULL,
                created_at INTEGER NOT NULL,
                deadline   INTEGER NOT NULL,
                header     BLOB    NOT NULL,
                payload    BLOB    NOT NULL
            );
            CREATE INDEX IF NOT EXISTS {p}records_unfinished ON {p}records (deadline, id) WHERE completed = FALSE;
            CREATE INDEX IF NOT EXISTS {p}records_completed ON {p}records (deadline) WHERE completed = TRUE;
            CREATE TABLE IF NOT EXISTS {p}leases (
                name     BLOB    NOT NULL PRIMARY KEY,
                holder   INTEGER,
                token    INTEGER NOT NULL,
                mark     INTEGER NOT NULL,
                deadline INTEGER NOT NULL
            );
            CREATE TABLE IF NOT EXISTS {p}counters (
                name  BLOB    NOT NULL PRIMARY KEY,
                total INTEGER NOT NULL
            );
            CREATE TABLE IF NOT EXISTS {p}version (version INTEGER NOT NULL PRIMARY KEY);
            INSERT INTO {p}version (version) VALUES (1) ON CONFLICT DO NOTHING;
            """;

    private static final String POSTGRESQL = """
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
            CREATE TABLE IF NOT EXISTS {p}leases (
                name     bytea  PRIMARY KEY,
                holder   bigint,
                token    bigint NOT NULL,
                mark     bigint NOT NULL,
                deadline bigint NOT NULL
            );
            CREATE TABLE IF NOT EXISTS {p}counters (
                name  bytea  PRIMARY KEY,
                total bigint NOT NULL
            );
            CREATE TABLE IF NOT EXISTS {p}version (version integer PRIMARY KEY);
            INSERT INTO {p}version (version) VALUES (1) ON CONFLICT DO NOTHING;
            """;

    private static final String MYSQL = """
            CREATE TABLE IF NOT EXISTS {p}records (
                id         VARBINARY(271)  NOT NULL PRIMARY KEY,
                stamp      BIGINT          NOT NULL,
                completed  BOOLEAN         NOT NULL,
                created_at BIGINT          NOT NULL,
                deadline   BIGINT          NOT NULL,
                header     VARBINARY(4096) NOT NULL,
                payload    LONGBLOB        NOT NULL,
                INDEX by_deadline (completed, deadline)
            ) ENGINE = InnoDB ROW_FORMAT = DYNAMIC;
            CREATE TABLE IF NOT EXISTS {p}slots (slot SMALLINT UNSIGNED NOT NULL PRIMARY KEY) ENGINE = InnoDB;
            INSERT IGNORE INTO {p}slots (slot)
            WITH RECURSIVE byte (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM byte WHERE n < 255)
            SELECT high.n * 256 + low.n FROM byte high CROSS JOIN byte low
            WHERE (SELECT COUNT(*) FROM {p}slots) < 65536
            ORDER BY 1;
            CREATE TABLE IF NOT EXISTS {p}leases (
                name     VARBINARY(255) NOT NULL PRIMARY KEY,
                holder   BIGINT,
                token    BIGINT         NOT NULL,
                mark     BIGINT         NOT NULL,
                deadline BIGINT         NOT NULL
            ) ENGINE = InnoDB;
            CREATE TABLE IF NOT EXISTS {p}counters (
                name  VARBINARY(255) NOT NULL PRIMARY KEY,
                total BIGINT         NOT NULL
            ) ENGINE = InnoDB;
            CREATE TABLE IF NOT EXISTS {p}version (version INTEGER NOT NULL PRIMARY KEY) ENGINE = InnoDB;
            INSERT IGNORE INTO {p}version (version) VALUES (1);
            """;

    private static final String H2 = """
            CREATE TABLE IF NOT EXISTS {p}records (
                id         VARBINARY(271)  NOT NULL PRIMARY KEY,
                stamp      BIGINT          NOT NULL,
                completed  BOOLEAN         NOT NULL,
                created_at BIGINT          NOT NULL,
                deadline   BIGINT          NOT NULL,
                header     VARBINARY(4096) NOT NULL,
                payload    VARBINARY       NOT NULL
            );
            CREATE INDEX IF NOT EXISTS {p}records_deadline ON {p}records (completed, deadline, id);
            CREATE TABLE IF NOT EXISTS {p}leases (
                name     VARBINARY(255) NOT NULL PRIMARY KEY,
                holder   BIGINT,
                token    BIGINT         NOT NULL,
                mark     BIGINT         NOT NULL,
                deadline BIGINT         NOT NULL
            );
            CREATE TABLE IF NOT EXISTS {p}counters (
                name  VARBINARY(255) NOT NULL PRIMARY KEY,
                total BIGINT         NOT NULL
            );
            CREATE TABLE IF NOT EXISTS {p}version (version INTEGER NOT NULL PRIMARY KEY);
            MERGE INTO {p}version (version) KEY (version) VALUES (1);
            """;

    private Schema() {}

    public static String script(Tables tables) {
        String template = switch (tables.dialect()) {
            case SQLITE -> SQLITE;
            case POSTGRESQL -> POSTGRESQL;
            case MYSQL, MARIADB -> MYSQL;
            case H2 -> H2;
        };
        return tables.sql(template) + "\n";
    }

    public static List<String> statements(Tables tables) {
        return Arrays.stream(script(tables).split(";\n")).toList();
    }
}
