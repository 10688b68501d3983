package dev.semel.jdbc.internal.transaction.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class SqliteTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.SQLITE.create();
    }
}
