package dev.semel.jdbc.internal.dialect.mysql;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.jdbc.internal.sql.Tables;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Stops a store from using a former primary. MySQL has no timelines, so a store that moves to another server increases
 * a counter there. A server whose counter is lower has missed later writes. A server that replicated it has not.
 */
final class MysqlGeneration {
    /** A user's counter cannot have this name, because it is not valid UTF-8. */
    private static final byte[] NAME = "\u00ffgeneration".getBytes(ISO_8859_1);

    private final String read;
    private final String raise;
    private volatile @Nullable List<String> server;
    private volatile long newest;

    /** For each of the driver's connections that a transaction has checked, the generation that it was seen to have. */
    private final Map<Connection, Long> checked = Collections.synchronizedMap(new WeakHashMap<>());

    MysqlGeneration(Tables tables) {
        read = tables.sql("SELECT total FROM {p}counters WHERE name = ?");
        raise = tables.sql(
                "INSERT INTO {p}counters (name, total) VALUES (?, 1) ON DUPLICATE KEY UPDATE total = total + 1");
    }

    /** Checks a writable server. It sends no query while the server's identity stays the same. */
    synchronized void check(Connection connection, List<String> identity) throws SQLException {
        if (server != null && !server.equals(identity)) {
            if (generation(connection) < newest) {
                throw formerPrimary();
            }
            Sql.update(connection, raise, (Object) NAME);
            long raised = generation(connection);
            // A transaction that sees the new generation must not take the old server for the current one.
            server = identity;
            newest = raised;
        }
        server = identity;
    }

    /**
     * Checks a connection that may be in a transaction. Only the server that last passed {@link #check} is accepted.
     */
    void checkIsCurrent(List<String> identity) throws SQLException {
        if (!identity.equals(server)) {
            throw SqlFailure.WRONG_SERVER.exception(
                    "the server is not the one that this node writes to, and may be a former primary");
        }
    }

    /**
     * Checks a transaction's connection, which a pool may have opened to a former primary. It queries each connection
     * once, and none if this store has never changed servers.
     */
    void checkHasCaughtUp(Connection connection, Sql.Work<List<String>> identify) throws SQLException {
        long wanted = newest;
        if (wanted == 0) {
            return;
        }
        Connection physical = connection.unwrap(Connection.class);
        if (checked.getOrDefault(physical, 0L) < wanted) {
            // The counter is read only if it must be, since the transaction may have an old snapshot of it.
            if (!identify.run(connection).equals(server) && generation(connection) < wanted) {
                throw formerPrimary();
            }
            checked.put(physical, wanted);
        }
    }

    private static SQLException formerPrimary() {
        return SqlFailure.WRONG_SERVER.exception("the server lacks what this node has written to another, so it is a"
                + " former primary. Stop it. If you went back to it on purpose, restart this node");
    }

    private long generation(Connection connection) throws SQLException {
        return Sql.first(connection, read, row -> row.getLong(1), (Object) NAME).orElse(0L);
    }
}
