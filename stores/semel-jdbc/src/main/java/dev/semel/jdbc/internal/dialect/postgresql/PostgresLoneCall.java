package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.sql.RecordRows;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.Write;
import java.sql.SQLException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** The statements with which {@link PostgresTransaction} writes the record of a lone call last. */
final class PostgresLoneCall {
    /** The second column is null if the key is locked, and otherwise whether no batch holds the flag. It keeps no flag. */
    static final String LOCK = """
            SELECT current_setting('transaction_isolation') = 'read committed',
                   CASE WHEN NOT pg_try_advisory_xact_lock(?) THEN NULL
                        WHEN pg_try_advisory_lock(?, ?) THEN pg_advisory_unlock(?, ?) ELSE FALSE END""";

    /** Reading a setting that does not exist raises an error, and only an error stops a COMMIT that is sent with it. */
    private static final String TAKEN = "semel.key_is_taken";

    /** Inserts a record whose key is locked and free. Its values are those of {@link RecordRows#insertion}. */
    static final String INSERT_LOCKED = """
            INSERT INTO {p}records (id, stamp, completed, created_at, deadline, header, payload)
            VALUES (?, CASE WHEN %s THEN ? END, ?, {now}, {now} + ?, ?, ?)
            """.formatted(PostgresDurability.SYNCHRONOUS);

    /**
     * Inserts a record whose key has not been looked at, or takes over an expired one, or fails. Only a batch writes a
     * row without holding its lock, and the lock timeout ends the wait for that.
     */
    static final String INSERT_UNCLAIMED =
            """
            INSERT INTO {p}records AS r (id, stamp, completed, created_at, deadline, header, payload)
            VALUES (?, CASE WHEN pg_try_advisory_xact_lock(?) AND set_config('lock_timeout', ?, true) IS NOT NULL
                                 AND %2$s
                            THEN ? ELSE %1$s END, ?, {now}, {now} + ?, ?, ?)
            ON CONFLICT (id) DO UPDATE
            SET stamp = CASE WHEN r.completed AND r.deadline <= excluded.created_at THEN excluded.stamp ELSE %1$s END,
                completed = excluded.completed, created_at = excluded.created_at, deadline = excluded.deadline,
                header = excluded.header, payload = excluded.payload
            """.formatted("current_setting('" + TAKEN + "')::bigint", PostgresDurability.SYNCHRONOUS);

    private PostgresLoneCall() {}

    /** Returns the values for {@link #INSERT_UNCLAIMED}. It waits for a third of the store's timeout. */
    static @Nullable Object[] unclaimed(Write write, long lockKey, Duration timeout) {
        return new @Nullable Object[] {
            write.id().bytes(),
            lockKey,
            Long.toString(Math.max(1, timeout.toMillis() / 3)),
            write.stamp(),
            write.completed(),
            RecordRows.term(write),
            write.header(),
            write.requirePayload()
        };
    }

    /** Returns whether {@link #INSERT_UNCLAIMED} found the key locked or in use. */
    static boolean foundKeyTaken(SQLException e) {
        return SqlFailure.hasState(e, "42704") && String.valueOf(e.getMessage()).contains(TAKEN);
    }
}
