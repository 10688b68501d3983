package dev.semel.jdbc;

class MysqlTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.MYSQL.create();
    }
}
