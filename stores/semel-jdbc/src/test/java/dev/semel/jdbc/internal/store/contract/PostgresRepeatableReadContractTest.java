package dev.semel.jdbc.internal.store.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

/** Also with auto-commit off and in an odd time zone. */
class PostgresRepeatableReadContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.POSTGRESQL.create();
    }

    @Override
    void configure(HikariConfig config) {
        config.setAutoCommit(false);
        config.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
        config.setConnectionInitSql("SET TIME ZONE 'Pacific/Chatham'");
        config.setIsolateInternalQueries(true);
    }
}
