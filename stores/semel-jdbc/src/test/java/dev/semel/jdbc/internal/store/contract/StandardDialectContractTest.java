package dev.semel.jdbc.internal.store.contract;

import dev.semel.jdbc.Sandbox;

/** A new dialect needs no protocol of its own: the defaults keep the store contract. */
class StandardDialectContractTest extends PooledContract {
    @Override
    Sandbox createSandbox() {
        return Sandbox.h2InStandardSql();
    }
}
