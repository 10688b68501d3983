package dev.semel.jdbc.internal.store;

import dev.semel.jdbc.internal.batch.BatchProtocol;
import dev.semel.jdbc.internal.dialect.SqlDialect;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.durability.LossPolicy;
import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.Tables;

/**
 * A database that has passed the checks at start-up.
 *
 * @param poolHasSpare whether the pool can give the application a connection while the store holds one
 */
public record Database(
        SqlDialect dialect,
        Tables tables,
        BatchProtocol protocol,
        Durability durability,
        boolean poolHasSpare,
        boolean hasHistory) {

    /** Checks the server, checks or creates the store's tables, and writes a trial record. */
    public static Database open(Startup startup, String prefix, boolean createSchema, LossPolicy policy) {
        return startup.run((connection, dialect) -> {
            Tables tables = new Tables(dialect, prefix);
            Durability durability = dialect.durability(tables, policy);
            ConnectionPools.checkAllowsStatements(startup.dataSource());
            dialect.checkConnection(connection);
            durability.checkServer(connection);
            Schema.STORE.open(connection, dialect, tables, createSchema);
            boolean hasHistory = Schema.openHistory(connection, tables, createSchema);
            BatchProtocol protocol = dialect.batchProtocol(connection, tables, durability);
            durability.checkTables(connection);
            new TrialRecord(connection, tables, protocol).run();
            boolean poolHasSpare = ConnectionPools.hasSpare(startup.dataSource(), connection);
            return new Database(dialect, tables, protocol, durability, poolHasSpare, hasHistory);
        });
    }
}
