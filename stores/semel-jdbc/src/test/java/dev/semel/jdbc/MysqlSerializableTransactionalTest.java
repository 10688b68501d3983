package dev.semel.jdbc;

import com.zaxxer.hikari.HikariConfig;

class MysqlSerializableTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.MYSQL.create();
    }

    @Override
    void configure(HikariConfig pool) {
        pool.setTransactionIsolation("TRANSACTION_SERIALIZABLE");
    }
}
