package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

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
