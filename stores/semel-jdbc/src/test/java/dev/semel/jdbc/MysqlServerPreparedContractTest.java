package dev.semel.jdbc;

class MysqlServerPreparedContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MYSQL.create().with("&useServerPrepStmts=true&cachePrepStmts=true");
    }
}
