package dev.semel.jdbc.internal.store.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Sandbox;

/** With auto-commit off, at REPEATABLE READ and in an odd time zone. */
class H2ContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Sandbox.h2().with(";TIME ZONE=Pacific/Chatham");
    }

    @Override
    void configure(HikariConfig config) {
        config.setAutoCommit(false);
        config.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
    }
}
