package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

/** Also with auto-commit off and in an odd time zone. */
class MariadbServerPreparedContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MARIADB.create().with("&useServerPrepStmts=true");
    }

    @Override
    void configure(HikariConfig config) {
        config.setAutoCommit(false);
        config.setConnectionInitSql("SET time_zone = '-09:30'");
    }
}
