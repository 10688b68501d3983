package dev.semel.jdbc.internal.transaction.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class PostgresTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.POSTGRESQL.create();
    }
}
