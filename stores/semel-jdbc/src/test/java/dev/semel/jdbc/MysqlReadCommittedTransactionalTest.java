package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

class MysqlReadCommittedTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.MYSQL.create().with("&useServerPrepStmts=true&cachePrepStmts=true&useAffectedRows=true");
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setTransactionIsolation("TRANSACTION_READ_COMMITTED");
        pool.setAutoCommit(false);
    }
}
