package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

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
