package dev.semel.jdbc.internal.store.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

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
