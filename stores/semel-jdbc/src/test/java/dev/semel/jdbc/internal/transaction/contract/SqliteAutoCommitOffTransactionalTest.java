package dev.semel.jdbc.internal.transaction.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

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
