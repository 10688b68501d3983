package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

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
