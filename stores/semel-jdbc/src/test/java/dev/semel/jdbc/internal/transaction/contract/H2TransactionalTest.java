package dev.semel.jdbc.internal.transaction.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class H2TransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.H2.create();
    }
}
