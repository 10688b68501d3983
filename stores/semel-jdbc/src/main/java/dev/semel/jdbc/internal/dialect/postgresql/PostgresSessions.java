package dev.semel.jdbc.internal.dialect.postgresql;

import static java.util.stream.Collectors.joining;

import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.PreparedSessions;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Gives the store's statements their settings, and the {@linkplain PostgresDurability#guard guard} of their commit.
 *
 * <p>A pooler may send each transaction to another session, so each must bring its own. But a connection that leads
 * straight to the server keeps its session, and a running primary keeps its timeline. Such a connection is therefore
 * set up once, until this node sees a newer timeline, and a single statement on it commits by itself.
 */
final class PostgresSessions {
    private static final String DRIVER = "org.postgresql.jdbc.PgConnection";

    /** Each statement needs a fresh snapshot. */
    static final String BEGIN = "BEGIN ISOLATION LEVEL READ COMMITTED";

    /**
     * Statements should use the same index plan whatever the statistics say, which also avoids planning each batch
     * again. The lock timeout is only a safety limit.
     */
    private static final Map<String, String> SETTINGS = new TreeMap<>(Map.of(
            "lock_timeout", "250ms",
            "plan_cache_mode", "force_generic_plan",
            "enable_seqscan", "off",
            "enable_bitmapscan", "off",
            "enable_sort", "off",
            "jit", "off"));

    private static final String SET_FOR_TRANSACTION = each(",\nset_config('%s', '%s', true)");

    /**
     * Returns each name, and its old value unless a reset gives the same. A pooler makes up the process id that it tells
     * the driver, so behind one this sets nothing.
     */
    private static final String SET_FOR_SESSION = """
            SELECT name, nullif(current_setting(name), set_config(name, NULL, false)), set_config(name, value, false)
            FROM (VALUES ('default_transaction_isolation', 'read committed'),
                         ('synchronous_commit', CASE current_setting('synchronous_commit')
                                                     WHEN 'remote_apply' THEN 'remote_apply' ELSE 'on' END)%s
                 ) AS setting (name, value)
            WHERE pg_backend_pid() = ?
            """.formatted(each(", ('%s', '%s')"));

    /** A null resets its setting, which then follows the server's again, even if that has been reloaded meanwhile. */
    private static final String RESTORE =
            "SELECT set_config(name, value, false) FROM unnest(?::text[], ?::text[]) AS setting (name, value)";

    private final PostgresDurability durability;
    private final PreparedSessions<String> passedGuards = new PreparedSessions<>();

    PostgresSessions(PostgresDurability durability) {
        this.durability = durability;
    }

    private static String each(String format) {
        return SETTINGS.entrySet().stream()
                .map(setting -> format.formatted(setting.getKey(), setting.getValue()))
                .collect(joining());
    }

    /** Returns the driver's own connection, unless something other than a known pool wraps it. */
    static @Nullable Connection driverConnection(Connection connection) {
        return ConnectionPools.driverConnection(connection, DRIVER);
    }

    /** Sets the session up if the connection leads straight to it, and returns how to restore it. */
    Sql.Action prepare(Connection connection) throws SQLException {
        Object process = processId(connection);
        if (process == null) {
            return () -> {};
        }
        List<String> names = new ArrayList<>();
        List<@Nullable String> values = new ArrayList<>();
        String guard = durability.guard();
        new PostgresScript(connection)
                .add(BEGIN)
                .query(SET_FOR_SESSION, row -> names.add(row.getString(1)) && values.add(row.getString(2)), process)
                .query(guard, durability::readGuard)
                .runAndCommit();
        if (names.isEmpty()) {
            return () -> {};
        }
        passedGuards.put(connection, guard);
        return () -> {
            passedGuards.remove(connection);
            Sql.query(
                    connection,
                    RESTORE,
                    row -> true,
                    connection.createArrayOf("text", names.toArray()),
                    connection.createArrayOf("text", values.toArray()));
        };
    }

    /** Returns the process id that the driver was told. A pooler makes it up. */
    static @Nullable Object processId(Connection connection) {
        Connection driver = driverConnection(connection);
        try {
            return driver == null
                    ? null
                    : driver.getClass().getMethod("getBackendPID").invoke(driver);
        } catch (ReflectiveOperationException unknownVersion) {
            return null;
        }
    }

    /** Returns whether a statement on this connection needs no settings and no guard of its own. */
    boolean isPrepared(Connection connection) {
        return durability.guard().equals(passedGuards.get(connection));
    }

    /** Starts a script that is to get this many statements, and to be ended by {@link PostgresScript#runAndCommit}. */
    PostgresScript begin(Connection connection, int statements) {
        PostgresScript script = new PostgresScript(connection);
        if (!isPrepared(connection)) {
            return guarded(script.add(BEGIN));
        }
        return statements == 1 ? script : script.add(BEGIN);
    }

    /** Adds the guard and the settings to a script whose transaction has begun. */
    PostgresScript guarded(PostgresScript script) {
        return script.query(durability.guard() + SET_FOR_TRANSACTION, durability::readGuard);
    }
}
