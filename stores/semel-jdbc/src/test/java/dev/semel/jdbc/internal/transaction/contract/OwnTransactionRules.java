package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.receipt;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.result;
import static dev.semel.jdbc.Ledger.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.CommitFailedException;
import dev.semel.KeyReusedException;
import dev.semel.Outcome;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Ledger.Gate;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.sql.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

abstract class OwnTransactionRules extends LedgerRules {
    OwnTransactionRules(TransactionalContract contract) {
        super(contract);
    }

    @Test
    void aRetryOnAnyNodeIsAReplay() throws Exception {
        assertThat(node.post(key)).isEqualTo(ran(key));
        assertThat(node.post(key)).isEqualTo(replayed(key));
        assertThat(otherNode.post(key)).isEqualTo(replayed(key));
        assertThat(entries()).containsExactly(key);
        assertThat(state()).isEqualTo(State.COMPLETED);
    }

    @Test
    void aKeyIsBoundToItsPayload() throws Exception {
        node.post().run(call.payload("10 EUR"), connection -> write(connection, key));

        assertThatThrownBy(() -> node.post().run(call.payload("99 EUR"), connection -> write(connection, key)))
                .isInstanceOf(KeyReusedException.class);
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void keysThatLookAlikeAreDistinct() {
        String longest = key + "x".repeat(254 - key.length());
        List<String> keys =
                List.of(key + "Abc", key + "abc", key + "abc ", key + "\u00e1bc", longest + "a", longest + "b");

        assertThat(keys).allSatisfy(each -> assertThat(node.post(each)).isEqualTo(ran(each)));
        assertThat(keys).allSatisfy(each -> assertThat(node.post(each)).isEqualTo(replayed(each)));
    }

    @Test
    void workThatThrowsLeavesNothingAndRunsAfresh() throws Exception {
        IOException thrown = new IOException("disk");

        assertThatThrownBy(() -> node.post().run(call, connection -> {
                    write(connection, key);
                    throw thrown;
                }))
                .isSameAs(thrown);

        assertThat(entries()).isEmpty();
        assertThat(otherNode.post(key)).isEqualTo(ran(key));
    }

    @Test
    void aRejectionUndoesTheWritesAndIsReplayedEvenAfterAnSqlError() throws Exception {
        TransactionalOperation<String> post =
                node.define().rejects(Declined.class, Declined::new).build();

        assertThatThrownBy(() -> post.run(call, connection -> {
                    write(connection, key);
                    assertThatThrownBy(() -> Sql.execute(connection, "INSERT INTO ledger VALUES (NULL)"))
                            .isInstanceOf(SQLException.class);
                    throw new Declined("no funds");
                }))
                .isInstanceOf(Declined.class);

        assertThatThrownBy(() -> post.run(call, connection -> write(connection, key)))
                .isInstanceOf(Declined.class)
                .hasMessage("no funds");
        assertThat(entries()).isEmpty();
    }

    @Test
    void aResultThatCannotBeStoredRollsEverythingBack() throws Exception {
        TransactionalOperation<String> post = node.define().maxResultBytes(4).build();

        assertThatThrownBy(() -> post.run(call, connection -> write(connection, key)))
                .isInstanceOf(CommitFailedException.class)
                .hasMessageContaining("maxResultBytes");

        assertThat(entries()).isEmpty();
        assertThat(node.post(key)).isEqualTo(ran(key));
    }

    @Test
    void anExpiredRecordIsAbsent() throws Exception {
        node.define().retention(Duration.ofMillis(1)).build().run(call.payload("old"), connection -> "old");
        await().pollInterval(Duration.ofMillis(5)).atMost(Sandbox.LONG_TIMEOUT).until(() -> state() == State.ABSENT);

        assertThat(node.post(key)).isEqualTo(ran(key));
        assertThat(node.post(key)).isEqualTo(replayed(key));
    }

    @Test
    void aDuplicateHearsInProgressWhileTheFirstIsOpen() throws Exception {
        Gate gate = new Gate();
        Future<String> first = postUntil(gate);

        assertThat(node.post(key)).matches(Ledger::isInProgress);
        assertThat(rival.post(key)).matches(Ledger::isInProgress);
        assertThat(rival.post(transaction(), key)).matches(Ledger::isInProgress);

        gate.open();
        assertThat(result(first)).isEqualTo(receipt(key));
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void aDuplicateThatWaitsGetsTheFirstResult() throws Exception {
        Gate gate = new Gate();
        Future<String> first = postUntil(gate);
        TransactionalOperation<String> waiting =
                otherNode.define().waitFor(Sandbox.LONG_TIMEOUT).build();
        Future<Outcome<String>> waiter =
                ledger.inBackground(() -> waiting.tryRun(call, connection -> write(connection, key)));
        assertThat(rival.post(key)).matches(Ledger::isInProgress);

        gate.open();

        assertThat(result(first)).isEqualTo(receipt(key));
        assertThat(result(waiter)).isEqualTo(replayed(key));
    }

    @Test
    void anOpenCallStallsNeitherOtherKeysNorLeasesNorThePurge() throws Exception {
        assumeThat(dialect).as("SQLite has one writer").isNotEqualTo(Dialect.SQLITE);
        TransactionalOperation<String> fleeting =
                node.define().retention(Duration.ofMillis(1)).build();
        fleeting.run(Call.of(key + "/purged"), connection -> "old");
        // Taking over an expired record reads it, and at SERIALIZABLE a transaction that has read may fail.
        if (transaction().getTransactionIsolation() != Connection.TRANSACTION_SERIALIZABLE) {
            fleeting.run(call, connection -> "old");
        }
        Writes.eventually()
                .until(() -> state() == State.ABSENT
                        && fleeting.status(Call.of(key + "/purged")).state() == State.ABSENT);
        Gate gate = new Gate();
        Future<String> first = postUntil(gate);

        assertThat(otherNode.post(key + "/next")).isEqualTo(ran(key + "/next"));
        String sent =
                otherNode.semel().operation("mail", Codec.string()).build().run(call, attempt -> "sent");
        assertThat(sent).isEqualTo("sent");
        assertThat(result(otherNode.store().purge(1_000).toCompletableFuture())).isPositive();

        gate.open();
        assertThat(result(first)).isEqualTo(receipt(key));
        assertThat(otherNode.post(key)).isEqualTo(replayed(key));
    }

    @Test
    void aKeyNestedInItsOwnWorkIsInProgress() throws Exception {
        node.post().run(call, connection -> {
            assertThat(node.post(connection, key)).matches(Ledger::isInProgress);
            assertThat(node.post(key)).matches(Ledger::isInProgress);
            return write(connection, key);
        });

        assertThat(entries()).containsExactly(key);
    }

    @Test
    void aNestedCallCommitsAndRollsBackWithTheOuterOne() throws Exception {
        String inner = key + "/inner";
        assertThatThrownBy(() -> node.post().run(call, connection -> {
                    assertThat(node.post(connection, inner)).isEqualTo(ran(inner));
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);

        node.post().run(call, connection -> {
            assertThat(node.post(connection, inner)).isEqualTo(ran(inner));
            return write(connection, key);
        });

        assertThat(entries()).containsExactlyInAnyOrder(key, inner);
        assertThat(node.post(inner)).isEqualTo(replayed(inner));
    }

    @Test
    void theWorkCannotEndTheTransactionButMayUseSavepoints() throws Exception {
        node.post().run(call, connection -> {
            write(connection, key);
            assertThatThrownBy(connection::commit).hasMessageContaining("may not call commit");
            assertThatThrownBy(connection::rollback).hasMessageContaining("may not call rollback");
            assertThatThrownBy(() -> connection.setAutoCommit(true)).hasMessageContaining("setAutoCommit");
            assertThatThrownBy(connection.unwrap(Connection.class)::commit).hasMessageContaining("may not call");
            assertThat(entries()).isEmpty();
            Savepoint savepoint = connection.setSavepoint();
            write(connection, key + "/undone");
            connection.rollback(savepoint);
            connection.close();
            return write(connection, key + "/after");
        });

        assertThat(entries()).containsExactlyInAnyOrder(key, key + "/after");
    }

    @Test
    void workThatRollsBackBehindSemelsBackLeavesNoRecord() throws Exception {
        Outcome<String> outcome = node.post().tryRun(call, connection -> {
            write(connection, key);
            Sql.execute(connection, "ROLLBACK");
            return "lost";
        });

        assertThat(outcome).isInstanceOf(Outcome.Failed.class);
        assertThat(otherNode.post(key)).isEqualTo(ran(key));
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void aDatabaseStepCommitsWithItsNoteAndIsNotRunAgain() throws Exception {
        Step.Database<String> reserve = Step.database("reserve", Codec.string());
        Step.Database<String> bill = Step.database("bill", Codec.string());
        var order = node.semel()
                .stepped("order", Codec.string())
                .steps(reserve, bill)
                .build();

        assertThatThrownBy(() -> order.run(call, steps -> {
                    steps.run(reserve, connection -> write(connection, key));
                    return steps.run(bill, connection -> {
                        write(connection, key + "/bill");
                        throw new IOException();
                    });
                }))
                .isInstanceOf(IOException.class);
        String resumed = order.run(call, steps -> steps.run(reserve, connection -> write(connection, key)));

        assertThat(resumed).isEqualTo(receipt(key));
        assertThat(entries()).containsExactly(key);
    }

    private Future<String> postUntil(Gate gate) throws Exception {
        Future<String> first = ledger.inBackground(() -> node.post().run(call, connection -> {
            String receipt = write(connection, key);
            gate.pass();
            return receipt;
        }));
        gate.awaitArrival();
        return first;
    }
}
