package dev.semel.spring.internal.tx;

import dev.semel.testing.Server;
import org.junit.jupiter.api.Nested;

class NewTransactionTest {

    @Nested
    class OnPostgres extends NewTransactionRules {
        OnPostgres() {
            super(Server.POSTGRESQL);
        }
    }

    @Nested
    class OnPgBouncer extends NewTransactionRules {
        OnPgBouncer() {
            super(Server.PGBOUNCER);
        }
    }

    @Nested
    class OnMysql extends NewTransactionRules {
        OnMysql() {
            super(Server.MYSQL);
        }
    }
}
