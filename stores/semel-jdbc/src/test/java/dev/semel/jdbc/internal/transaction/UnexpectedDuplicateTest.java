package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.testkit.Relay;
import java.sql.Connection;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A new store's batch on PostgreSQL expects all of its keys to be new. */
class UnexpectedDuplicateTest {

    @ParameterizedTest
    @ValueSource(strings = {"READ_COMMITTED", "SERIALIZABLE"})
    void aBatchPassesOverAKeyThatIsDoneOrInAnOpenBatch(String isolation) throws Exception {
        try (Ledger ledger = new Ledger(
                        Backend.POSTGRESQL.create(), pool -> pool.setTransactionIsolation("TRANSACTION_" + isolation));
                Connection holder = ledger.sandbox.connect()) {
            Node first = ledger.node(1);
            first.post("done");
            holder.setAutoCommit(false);
            first.postAll(holder, List.of("open", "other"));

            assertThat(ledger.node(1).postAll(List.of("a", "done", "b")))
                    .containsExactly(ran("a"), replayed("done"), ran("b"));
            List<Outcome<String>> outcomes = ledger.node(1).postAll(List.of("c", "open", "d"));

            assertThat(outcomes.get(1)).matches(Ledger::isInProgress);
            holder.rollback();
            assertThat(ledger.entries("")).containsExactlyInAnyOrder("done", "a", "b", "c", "d");
        }
    }

    @Test
    void aBatchWithoutResultsStillCannotCommitAfterItHasStartedOver() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Node node = ledger.node(1);
            node.note(List.of("a"), Ledger::noteAll);

            assertThatThrownBy(() -> node.note(List.of("a", "b"), (connection, fresh) -> {
                        write(connection, "half");
                        Sql.execute(connection, "COMMIT");
                        return List.of();
                    }))
                    .hasMessageContaining("work_must_not_commit");

            node.note(List.of("a", "b"), Ledger::noteAll);
            assertThat(ledger.entries("")).containsExactlyInAnyOrder("a", "b");
        }
    }

    @Test
    void aBatchPassesOverACallThatHasOnlyLockedItsKey() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Node other = ledger.node(1);

            ledger.node(1).post().run(Call.of("locked"), connection -> {
                assertThat(other.postAll(List.of("a", "locked", "b")).get(1)).matches(Ledger::isInProgress);
                return write(connection, "locked");
            });

            assertThat(ledger.entries("")).containsExactlyInAnyOrder("locked", "a", "b");
        }
    }

    @Test
    void onlyTheFirstBatchWithADuplicateStartsOver() throws Exception {
        // Without this, the pool would test a connection that a stalled machine had left idle.
        System.setProperty("com.zaxxer.hikari.aliveBypassWindowMs", "600000");
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Relay relay = ledger.sandbox.relay();
            Node node = ledger.node(1);
            node.postAll(keys("key", 0, 2));

            relay.resetRoundTrips();
            node.postAll(keys("key", 0, 3));
            long surprised = relay.roundTrips();
            relay.resetRoundTrips();
            node.postAll(keys("key", 0, 4));

            assertThat(relay.roundTrips()).isEqualTo(surprised - 2);
        } finally {
            System.clearProperty("com.zaxxer.hikari.aliveBypassWindowMs");
        }
    }
}
