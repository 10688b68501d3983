package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.sql.RecordRows;

/** The statements of {@link PostgresTransaction}, which says how they fit together. */
final class PostgresClaimSql {
    /** Distinguishes this transaction from any later one on the connection. */
    private static final String BEGAN = "(date_part('epoch', transaction_timestamp()) * 1000000)::bigint";

    private static final String TRANSACTION_STATE =
            BEGAN + ", current_setting('transaction_isolation') = 'read committed'";

    static final String READ = "SELECT {record} FROM {p}records r WHERE id = ANY (?::bytea[])";

    /** With NOT completed, it may scan the index of unfinished records, and at SERIALIZABLE conflict with them all. */
    static final String REPLACE =
            "UPDATE {p}records " + RecordRows.ASSIGNMENTS + "WHERE id = ? AND stamp = ? AND completed IS NOT TRUE";

    static final String SAVE_TIMEOUT =
            "SELECT " + TRANSACTION_STATE + ", set_config('semel.lock_timeout', current_setting('lock_timeout'), true)";
    static final String SHORTEN_TIMEOUT = "SET LOCAL lock_timeout = '100ms'";
    static final String RESTORE_TIMEOUT =
            "SELECT set_config('lock_timeout', current_setting('semel.lock_timeout'), true)";

    static final String TAKE_FLAGS =
            "SELECT pg_advisory_xact_lock_shared(?, flag::integer) FROM unnest(?::bigint[]) AS flag GROUP BY flag";

    static final String DELETE_EXPIRED =
            "DELETE FROM {p}records WHERE id = ANY (?::bytea[]) AND completed AND deadline <= {now}";

    /**
     * Returns the ids whose locks were free, and whether each was inserted. Sorted ids cannot deadlock. The last
     * parameter says whether the records are completed.
     */
    private static final String INSERT = """
            WITH passed AS MATERIALIZED (SELECT * FROM %s AS c (id, stamp, term, header, payload, lock_key) WHERE %s),
            inserted AS (
                INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
                SELECT id, stamp, ?::boolean, {now}, {now} + term, header, payload FROM passed
                ON CONFLICT (id) DO NOTHING RETURNING id)
            SELECT id, id IN (SELECT id FROM inserted) FROM passed
            """;

    static final String CLAIM_ONE = INSERT.formatted(
            "(VALUES (?::bytea, ?::bigint, ?::bigint, ?::bytea, ?::bytea, ?::bigint))",
            "pg_try_advisory_xact_lock(lock_key)");

    private static final String CLAIMS =
            "unnest(?::bytea[], ?::bigint[], ?::bigint[], ?::bytea[], ?::bytea[], ?::bigint[])";
    private static final String LOCK_IS_FREE =
            "CASE WHEN pg_try_advisory_lock(lock_key) THEN pg_advisory_unlock(lock_key) ELSE FALSE END";

    static final String CLAIM_MANY = INSERT.formatted(CLAIMS, LOCK_IS_FREE);

    /**
     * Takes the parameters of {@link #CLAIM_MANY}, and costs little more than half as much. It inserts every id or
     * fails: on the primary key if one has a record, and by dividing by zero if one is locked.
     */
    static final String CLAIM_ALL = """
            WITH c (id, stamp, term, header, payload, lock_key) AS (SELECT * FROM %s)
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT id, stamp / (%s)::integer, ?::boolean, (SELECT {now}), (SELECT {now}) + term, header, payload FROM c
            """.formatted(CLAIMS, LOCK_IS_FREE);

    /**
     * Finds the ids in {@code semel.ids} whose rows are uncommitted or newer than the snapshot. Leaves no row or lock.
     */
    static final String PROBE = """
            DO $$
            DECLARE
                candidate text;
                blocked text := '';
            BEGIN
                PERFORM set_config('lock_timeout', '1ms', true);
                FOREACH candidate IN ARRAY string_to_array(current_setting('semel.ids'), ' ') LOOP
                    BEGIN
                        INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
                        VALUES (decode(candidate, 'hex'), 0, FALSE, 0, 0, '', '') ON CONFLICT (id) DO NOTHING;
                        RAISE EXCEPTION 'undo';
                    EXCEPTION
                        WHEN raise_exception THEN NULL;
                        WHEN lock_not_available OR serialization_failure THEN blocked := blocked || ' ' || candidate;
                    END;
                END LOOP;
                PERFORM set_config('semel.ids', blocked, true), set_config('lock_timeout', '0', true);
            END $$
            """;

    /** Divides by zero in any transaction but the claim's, since only an error stops the COMMIT that is sent with it. */
    private static final String STORE = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            SELECT id, stamp / (%s = ?)::integer, ?::boolean, {now}, {now} + term, header, payload
            FROM %%s AS w (id, stamp, term, header, payload)
            """.formatted(BEGAN);

    /** Unlike an UPDATE this reads nothing, so at SERIALIZABLE different keys do not conflict. */
    private static final String OVER_CLAIM = """
            ON CONFLICT (id) DO UPDATE SET stamp = excluded.stamp, completed = excluded.completed,
                deadline = excluded.deadline, header = excluded.header, payload = excluded.payload
            """;

    static final String COMPLETE_ONE =
            STORE.formatted("(VALUES (?::bytea, ?::bigint, ?::bigint, ?::bytea, ?::bytea))") + OVER_CLAIM;
    static final String COMPLETE_MANY =
            STORE.formatted("unnest(?::bytea[], ?::bigint[], ?::bigint[], ?::bytea[], ?::bytea[])") + OVER_CLAIM;

    /**
     * A commit runs the query of a held cursor, and this query fails. So nothing can commit until the cursor is closed.
     */
    static final String BLOCK_COMMIT =
            "DECLARE semel_bar CURSOR WITH HOLD FOR SELECT current_setting('semel.work_must_not_commit')";

    /** Fails in any transaction except the one whose commit was blocked. */
    static final String ALLOW_COMMIT = "CLOSE semel_bar";

    private PostgresClaimSql() {}
}
