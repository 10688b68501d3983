package dev.semel.bench.leased;

import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import dev.semel.bench.peers.Camel;
import dev.semel.bench.peers.SpringIntegration;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.apache.camel.processor.idempotent.jdbc.JdbcMessageIdRepository;
import org.springframework.integration.jdbc.metadata.JdbcMetadataStore;

/** The libraries that Semel is compared with, each on the table that it ships. */
enum Peer {
    /** Without a transaction proxy, so that each of its two statements commits in its own round trip. */
    SPRING_INTEGRATION(SpringIntegration.NAME, "INT_METADATA_STORE", "metadata_key") {
        @Override
        Guard open(SqlServer server, DataSource pool) throws SQLException {
            JdbcMetadataStore store =
                    SpringIntegration.on(server, pool, "INT_", 0, "").store();
            return key -> store.putIfAbsent(key, "running") == null && store.replace(key, "running", Workload.RESULT);
        }
    },

    /** It does less than the others: one commit, and no result. Its {@code confirm} writes nothing. */
    CAMEL(Camel.NAME, "CAMEL_MESSAGEPROCESSED", "messageid") {
        @Override
        Guard open(SqlServer server, DataSource pool) throws SQLException {
            JdbcMessageIdRepository repository = Camel.on(server, pool, 0).repository();
            return key -> repository.add(key) && repository.confirm(key);
        }
    },

    /** PostgreSQL only. */
    DBOS("DBOS", "dbos.workflow_status", "workflow_uuid") {
        @Override
        Guard open(SqlServer server, DataSource pool) {
            return new DbosGuard(pool);
        }
    };

    final String title;
    final String table;
    final String keyColumn;

    Peer(String title, String table, String keyColumn) {
        this.title = title;
        this.table = table;
        this.keyColumn = keyColumn;
    }

    /** Starts the library on a pool, and creates its empty table. */
    abstract Guard open(SqlServer server, DataSource pool) throws SQLException;
}
