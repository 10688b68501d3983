package dev.semel.jdbc;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** Opens the sessions of a store's lanes, each on a connection that has passed the store's checks. */
record Connector(DataSource source, Dialect dialect, Protocol protocol, Durability durability, Duration timeout) {

    Session open() throws SQLException {
        // Connecting would make an empty file in the place of one that was deleted.
        durability.checkFiles();
        return Session.open(source, timeout, this::prepare);
    }

    private Protocol.Restore prepare(Connection connection) throws SQLException {
        durability.check(connection);
        Protocol.Restore settings = protocol.prepare(connection);
        Protocol.Restore hold = durability.holdOpen();
        return () -> {
            hold.run();
            settings.run();
        };
    }
}
