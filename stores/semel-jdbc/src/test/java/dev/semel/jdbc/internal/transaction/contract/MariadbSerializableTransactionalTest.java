package dev.semel.jdbc.internal.transaction.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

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
