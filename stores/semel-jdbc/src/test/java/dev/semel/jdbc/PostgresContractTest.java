package dev.semel.jdbc;

class PostgresContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.POSTGRESQL.create();
    }
}
