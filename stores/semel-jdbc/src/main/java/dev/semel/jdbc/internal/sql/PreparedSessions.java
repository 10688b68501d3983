package dev.semel.jdbc.internal.sql;

import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What a protocol has set up on each connection that a store holds. */
public final class PreparedSessions<T> {
    private final Map<Connection, T> states = new ConcurrentHashMap<>();

    /** Also forgets closed connections, since one that was evicted is never restored. */
    public void put(Connection connection, T state) {
        states.keySet().removeIf(PreparedSessions::isClosed);
        states.put(connection, state);
    }

    public @Nullable T get(Connection connection) {
        return states.get(connection);
    }

    public void remove(Connection connection) {
        states.remove(connection);
    }

    private static boolean isClosed(Connection connection) {
        try {
            return connection.isClosed();
        } catch (SQLException e) {
            return true;
        }
    }
}
