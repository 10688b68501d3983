package dev.semel.jdbc.internal.transaction.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Sandbox;
import dev.semel.testing.Server;

class PgBouncerTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Sandbox.on(Server.PGBOUNCER);
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setAutoCommit(false);
    }
}
