package dev.semel.jdbc.internal.store.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Sandbox;

/** The application's own data source, with auto-commit off. */
class SqlitePoolContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Sandbox.sqlite();
    }

    @Override
    void configure(HikariConfig config) {
        config.setAutoCommit(false);
    }
}
