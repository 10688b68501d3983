package dev.semel.jdbc;

/** At its default, REPEATABLE READ. */
class MariadbContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MARIADB.create();
    }
}
