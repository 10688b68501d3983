package dev.semel.jdbc.internal.store.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class MysqlServerPreparedContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MYSQL.create().with("&useServerPrepStmts=true&cachePrepStmts=true");
    }
}
