package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

class PostgresRepeatableReadTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.POSTGRESQL.create();
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setTransactionIsolation("TRANSACTION_REPEATABLE_READ");
        pool.setAutoCommit(false);
    }
}
