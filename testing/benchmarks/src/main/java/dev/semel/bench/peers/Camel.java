package dev.semel.bench.peers;

import dev.semel.bench.SqlServer;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.camel.processor.idempotent.jdbc.JdbcMessageIdRepository;

/** Camel's idempotent repository, which remembers keys and stores no result. It joins a Spring transaction. */
public record Camel(JdbcMessageIdRepository repository, String table) {

    public static final String NAME = "Camel";

    /** Creates the table, with the primary key that Camel's manual advises, and stores records in it. */
    public static Camel on(SqlServer server, DataSource pool, long stored) throws SQLException {
        String table = "CAMEL_MESSAGEPROCESSED";
        PeerTable.create(server, """
                CREATE TABLE %s (
                    processorName VARCHAR(255),
                    messageId VARCHAR(100),
                    createdAt TIMESTAMP,
                    PRIMARY KEY (processorName, messageId))
                """.formatted(table));
        PeerTable.fill(pool, "INSERT INTO " + table + " VALUES ('bench', ?, '2000-01-01 00:00:00')", stored);
        server.analyze(table);
        JdbcMessageIdRepository repository = new JdbcMessageIdRepository(pool, "bench");
        repository.setCreateTableIfNotExists(false);
        repository.start();
        return new Camel(repository, table);
    }
}
