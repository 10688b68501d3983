package dev.semel.jdbc.internal.transaction;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;

class HandedOverTransactionTest {
    private static final class Framework implements HandedOverTransaction.Owner {
        @Override
        public boolean usesOnlyThisConnection() {
            return true;
        }

        @Override
        public boolean borrowsFrom(DataSource source) {
            return false;
        }

        @Override
        public Integer isolation() {
            return null;
        }

        @Override
        public boolean restoresAutoCommit() {
            return false;
        }

        @Override
        public boolean onlyEndRemains() {
            return false;
        }
    }

    /** On PostgreSQL a rollback also undoes settings, and the connection would be its last tenant's again. */
    @Test
    void aTenantThatTheDataSourceHasSetInTheTransactionOutlastsUndoneWork() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Connection connection = ledger.sandbox.connect();
            Sql.execute(connection, "SET app.tenant = 'last'");
            connection.setAutoCommit(false);
            Sql.execute(connection, "SET app.tenant = 'this'");
            Connection handed = new HandedOverTransaction(connection, new Framework()).connection();

            Outcome<String> outcome = ledger.node(1)
                    .define()
                    .rejects(Declined.class, Declined::new)
                    .build()
                    .tryRun(handed, Call.of("key"), same -> {
                        throw new Declined("no");
                    });

            assertThat(outcome).isInstanceOf(Outcome.Rejected.class);
            String tenant = Sql.one(handed, "SHOW app.tenant", row -> row.getString(1));
            assertThat(tenant).isEqualTo("this");
        }
    }
}
