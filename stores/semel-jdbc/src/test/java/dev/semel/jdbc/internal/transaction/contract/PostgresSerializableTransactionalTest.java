package dev.semel.jdbc.internal.transaction.contract;

import com.zaxxer.hikari.HikariConfig;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class PostgresSerializableTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.POSTGRESQL.create();
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
    }
}
