package dev.semel.jdbc.internal.transaction.contract;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.TestInstance;

/** What the transactional guarantee promises on every database and however its pool is set. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
abstract class TransactionalContract {
    Ledger ledger;
    HikariDataSource callers;
    Node node;
    Node otherNode;

    /** The other node, for calls that meet an open transaction. On SQLite they wait, so there its timeout is short. */
    Node rival;

    /** For claims that must give up on an open transaction. */
    Node nodeWithShortTimeout;

    abstract Sandbox database();

    void configure(HikariConfig pool) {}

    @BeforeAll
    final void open() throws SQLException {
        ledger = new Ledger(database(), this::configure);
        callers = ledger.pool(8);
        node = ledger.node(8);
        otherNode = ledger.node(8);
        nodeWithShortTimeout = ledger.node(ledger.pool(3), Duration.ofMillis(1_800));
        rival = node.store().dialect() == Dialect.SQLITE
                ? ledger.node(ledger.pool(4), Duration.ofMillis(1_200))
                : otherNode;
    }

    @AfterAll
    final void close() {
        if (ledger != null) {
            ledger.close();
        }
    }

    @Nested
    class OwnTransactions extends OwnTransactionRules {
        OwnTransactions() {
            super(TransactionalContract.this);
        }
    }

    @Nested
    class OptimisticCalls extends OptimisticRules {
        OptimisticCalls() {
            super(TransactionalContract.this);
        }
    }

    @Nested
    class JoinedTransactions extends JoinedTransactionRules {
        JoinedTransactions() {
            super(TransactionalContract.this);
        }
    }

    @Nested
    class Batches extends BatchRules {
        Batches() {
            super(TransactionalContract.this);
        }
    }

    @Nested
    class StoreClaims extends StoreClaimRules {
        StoreClaims() {
            super(TransactionalContract.this);
        }
    }

    @Nested
    class DurableWork extends DurableWorkRules {
        DurableWork() {
            super(TransactionalContract.this);
        }
    }

    @Nested
    class Cancellations extends CancelRules {
        Cancellations() {
            super(TransactionalContract.this);
        }
    }

    @Nested
    class Races extends RaceRules {
        Races() {
            super(TransactionalContract.this);
        }
    }
}
