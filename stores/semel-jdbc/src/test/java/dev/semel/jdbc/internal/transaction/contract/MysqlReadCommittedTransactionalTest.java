package dev.semel.jdbc.internal.transaction.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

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
