package dev.semel.jdbc.internal.batch;

import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import javax.sql.DataSource;

/** Opens sessions for a store's workers, each on a connection that has passed the durability checks. */
public record SessionFactory(
        DataSource source, DatabaseTraits dialect, BatchProtocol protocol, Durability durability, Duration timeout) {

    Session open() throws SQLException {
        // Connecting would create an empty file in the place of a deleted one.
        durability.checkFiles();
        return Session.open(source, dialect, timeout, this::prepare);
    }

    private Sql.Action prepare(Connection connection) throws SQLException {
        durability.check(connection);
        Sql.Action settings = protocol.prepare(connection);
        Sql.Action hold = durability.holdOpen();
        return () -> {
            hold.run();
            settings.run();
        };
    }
}
