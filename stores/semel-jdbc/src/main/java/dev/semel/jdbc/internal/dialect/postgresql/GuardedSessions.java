package dev.semel.jdbc.internal.dialect.postgresql;

import dev.semel.jdbc.internal.sql.PreparedSessions;
import java.sql.Connection;
import org.jspecify.annotations.Nullable;

/**
 * Gives a lone call's insert the {@linkplain PostgresTimeline#guard timeline's guard}, unless its session has passed that.
 * Returning the guard's row nearly doubles what the insert costs the server. {@link PostgresSessions} says why a
 * connection that leads straight to the server needs to pass only once.
 */
final class GuardedSessions {
    private final PostgresDurability durability;
    private final PreparedSessions<String> passedGuards = new PreparedSessions<>();

    GuardedSessions(PostgresDurability durability) {
        this.durability = durability;
    }

    /** Adds an insert of one row to a script of this connection. */
    void addInsert(PostgresScript script, Connection connection, String insert, @Nullable Object[] values) {
        Connection driver = PostgresSessions.driverConnection(connection);
        String guard = durability.timelineGuard();
        if (driver != null && guard.equals(passedGuards.get(driver))) {
            script.add(insert, values);
            return;
        }
        script.query(
                insert + " RETURNING " + guard + ", pg_backend_pid()",
                row -> {
                    if (driver != null && row.getObject(2).equals(PostgresSessions.processId(driver))) {
                        passedGuards.put(driver, guard);
                    }
                    return durability.readGuard(row);
                },
                values);
    }
}
