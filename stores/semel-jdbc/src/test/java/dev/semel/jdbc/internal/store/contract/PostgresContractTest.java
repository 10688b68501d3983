package dev.semel.jdbc.internal.store.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class PostgresContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.POSTGRESQL.create();
    }
}
