package dev.semel.bench.peers;

import dev.semel.bench.SqlServer;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.integration.jdbc.metadata.JdbcMetadataStore;

/**
 * Spring Integration's metadata store, on a table with the columns and the key that it ships. On MySQL, give it a pool
 * at READ COMMITTED: above that, its {@code putIfAbsent} locks gaps, and different keys deadlock.
 */
public record SpringIntegration(JdbcMetadataStore store, String table) {

    public static final String NAME = "Spring Integration";

    /**
     * Creates a table and stores records in it.
     *
     * @param prefix tells this table from others on the server
     * @param value of each stored record, without quotes or backslashes
     */
    public static SpringIntegration on(SqlServer server, DataSource pool, String prefix, long stored, String value)
            throws SQLException {
        String table = prefix + "METADATA_STORE";
        PeerTable.create(server, """
                CREATE TABLE %s (
                    METADATA_KEY VARCHAR(255) NOT NULL,
                    METADATA_VALUE VARCHAR(4000) NOT NULL,
                    REGION VARCHAR(100) NOT NULL,
                    PRIMARY KEY (METADATA_KEY, REGION))
                """.formatted(table));
        PeerTable.fill(pool, "INSERT INTO " + table + " VALUES (?, '" + value + "', 'DEFAULT')", stored);
        server.analyze(table);
        JdbcMetadataStore store = new JdbcMetadataStore(pool);
        store.setTablePrefix(prefix);
        store.afterPropertiesSet();
        return new SpringIntegration(store, table);
    }
}
