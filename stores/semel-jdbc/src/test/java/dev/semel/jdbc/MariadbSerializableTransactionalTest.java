package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

class MariadbSerializableTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.MARIADB.create().with("&useServerPrepStmts=true");
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
        pool.setAutoCommit(false);
    }
}
