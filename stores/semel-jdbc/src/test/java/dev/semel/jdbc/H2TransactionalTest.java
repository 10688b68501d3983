package dev.semel.jdbc;

class H2TransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.H2.create();
    }
}
