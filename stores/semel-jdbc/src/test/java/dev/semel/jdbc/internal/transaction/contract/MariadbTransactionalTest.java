package dev.semel.jdbc.internal.transaction.contract;

import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Sandbox;

class MariadbTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.MARIADB.create().with("&sessionVariables=innodb_snapshot_isolation=ON");
    }
}
