package dev.semel.jdbc;

class SqliteTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.SQLITE.create();
    }
}
