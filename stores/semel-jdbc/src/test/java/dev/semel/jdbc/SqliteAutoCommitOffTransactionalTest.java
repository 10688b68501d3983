package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

class SqliteAutoCommitOffTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.SQLITE.create();
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setAutoCommit(false);
    }
}
