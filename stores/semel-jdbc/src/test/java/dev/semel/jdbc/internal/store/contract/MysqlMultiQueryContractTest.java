package dev.semel.jdbc.internal.store.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

/** Also with affected rows counted, auto-commit off, at SERIALIZABLE and in an odd time zone. */
class MysqlMultiQueryContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MYSQL.create().with("&allowMultiQueries=true&useAffectedRows=true");
    }

    @Override
    void configure(HikariConfig config) {
        config.setAutoCommit(false);
        config.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        config.setConnectionInitSql("SET time_zone = '+12:45'");
    }
}
