package dev.semel.jdbc;

/** On the defaults: REPEATABLE READ, and one statement to a send. */
class MysqlContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MYSQL.create();
    }
}
