package dev.semel.jdbc.internal.transaction.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class MysqlTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.MYSQL.create();
    }
}
