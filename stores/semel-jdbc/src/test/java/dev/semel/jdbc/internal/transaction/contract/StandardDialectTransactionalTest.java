package dev.semel.jdbc.internal.transaction.contract;

import dev.semel.jdbc.Sandbox;

/** A new dialect needs no protocol of its own: the defaults keep the transactional guarantee. */
class StandardDialectTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Sandbox.h2InStandardSql();
    }
}
