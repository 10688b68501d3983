package dev.semel.jdbc;

class PostgresTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.POSTGRESQL.create();
    }
}
