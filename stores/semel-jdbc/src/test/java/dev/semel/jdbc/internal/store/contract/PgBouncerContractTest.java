package dev.semel.jdbc.internal.store.contract;

import dev.semel.jdbc.Sandbox;
import dev.semel.testing.Server;
import java.sql.SQLException;

/** In transaction mode, on a database whose default is SERIALIZABLE. */
class PgBouncerContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() throws SQLException {
        Sandbox sandbox = Sandbox.on(Server.PGBOUNCER);
        Sandbox.at(Server.POSTGRESQL.jdbcUrl())
                .execute("ALTER DATABASE " + sandbox.database().name()
                        + " SET default_transaction_isolation = serializable");
        return sandbox;
    }
}
