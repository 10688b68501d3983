package dev.semel.jdbc.internal.store.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

/** On the defaults: REPEATABLE READ, and one statement to a send. */
class MysqlContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MYSQL.create();
    }
}
