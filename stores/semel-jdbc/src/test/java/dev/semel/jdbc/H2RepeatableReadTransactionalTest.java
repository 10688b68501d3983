package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

class H2RepeatableReadTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.H2.create();
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
        pool.setAutoCommit(false);
    }
}
