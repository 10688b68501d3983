package dev.semel.jdbc;

class MariadbTransactionalTest extends TransactionalContract {
    @Override
    Sandbox database() {
        return Backend.MARIADB.create().with("&sessionVariables=innodb_snapshot_isolation=ON");
    }
}
