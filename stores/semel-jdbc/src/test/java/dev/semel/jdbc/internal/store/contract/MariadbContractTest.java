package dev.semel.jdbc.internal.store.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

/** At its default, REPEATABLE READ. */
class MariadbContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Backend.MARIADB.create();
    }
}
