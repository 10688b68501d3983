package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.result;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Writes.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.semel.Codec;
import dev.semel.KeyReusedException;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Records;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Ledger.Gate;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.sql.Sql;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Calls whose work runs before their key is looked up. On an embedded database they look first all the same. */
abstract class OptimisticRules extends LedgerRules {
    private final TransactionalOperation<String> post = optimistic(node).build();
    private final Operation<String> leased =
            otherNode.semel().operation("post", Codec.string()).build();
    private final boolean worksFirst = dialect != Dialect.SQLITE && dialect != Dialect.H2;

    private final Node impatient;

    OptimisticRules(TransactionalContract contract) {
        super(contract);
        impatient = contract.nodeWithShortTimeout;
    }

    @Test
    void aDuplicateIsRolledBackAndReplayedUnlessItsPayloadDiffers() throws Exception {
        AtomicInteger runs = new AtomicInteger();
        assertThat(post(post)).isEqualTo(ran(key));

        assertThat(post.tryRun(call, connection -> write(connection, key + runs.incrementAndGet())))
                .isEqualTo(replayed(key));
        assertThatThrownBy(() -> post.run(call.payload("other"), connection -> write(connection, key)))
                .isInstanceOf(KeyReusedException.class);

        assertThat(runs).hasValue(worksFirst ? 1 : 0);
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void aDuplicateThatFailsOrRejectsIsReplayed() throws Exception {
        otherNode.post(key);

        assertThat(post.tryRun(call, connection -> "" + Sql.update(connection, "INSERT INTO ledger VALUES (NULL)")))
                .isEqualTo(replayed(key));
        assertThat(post.tryRun(call, connection -> {
                    throw new Declined("sold out");
                }))
                .isEqualTo(replayed(key));
    }

    @Test
    void aFirstFailureIsReportedAndAFirstRejectionIsStored() throws Exception {
        for (Exception thrown : List.of(new IOException(), new Declined("sold out"))) {
            assertThatThrownBy(() -> post.run(call, connection -> {
                        write(connection, key);
                        throw thrown;
                    }))
                    .isSameAs(thrown);
        }

        assertThatThrownBy(() -> post.run(call, connection -> write(connection, key)))
                .hasMessage("sold out");
        assertThat(entries()).isEmpty();
    }

    @Test
    void aDuplicateCannotCommitByItself() throws Exception {
        otherNode.post(key);

        assertThat(post.tryRun(call, connection -> {
                    write(connection, key);
                    Sql.quietly(() -> Sql.execute(connection, "COMMIT"));
                    Sql.quietly(() -> Sql.execute(connection, "COMMIT"));
                    return "second";
                }))
                .isEqualTo(replayed(key));

        assertThat(entries()).containsExactly(key);
    }

    @ParameterizedTest
    @ValueSource(strings = {"new", "expired", "freed"})
    void ofTwoOpenTransactionsOnOneKeyOneCommits(String was) throws Exception {
        assumeThat(worksFirst).isTrue();
        if (was.equals("expired")) {
            node.define().retention(Duration.ofMillis(1)).build().run(call, connection -> "old");
        } else if (was.equals("freed")) {
            leased.tryRun(call, attempt -> {
                throw new IOException();
            });
            Records records = otherNode.semel().records();
            records.forceNotHappened(records.find("post", call).orElseThrow().id(), "a test");
        }
        eventually().until(() -> state() == State.ABSENT);
        Gate gate = new Gate();
        Future<Outcome<String>> slow = postUntil(gate);

        TransactionalOperation<String> twin = optimistic(otherNode).build();
        assertThat(eventually().until(() -> post(twin), outcome -> !Ledger.isInProgress(outcome)))
                .isEqualTo(ran(key));
        gate.open();

        assertThat(result(slow)).isEqualTo(replayed(key));
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void aCancelThatComesDuringTheWorkWins() throws Exception {
        assumeThat(worksFirst).isTrue();
        Gate gate = new Gate();
        Future<Outcome<String>> slow = postUntil(gate);

        assertThat(otherNode.post().cancel(call).state()).isEqualTo(State.CANCELLED);
        gate.open();

        assertThat(result(slow))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.reason()).isEqualTo(RefusedException.Reason.KEY_CANCELLED));
        assertThat(entries()).isEmpty();
    }

    @Test
    void aLeasedClaimThatComesDuringTheWorkWins() throws Exception {
        assumeThat(worksFirst).isTrue();
        Gate gate = new Gate();
        Future<Outcome<String>> slow = postUntil(gate);

        leased.run(call, attempt -> {
            gate.open();
            assertThat(result(slow)).isInstanceOf(Outcome.Refused.class);
            return "leased";
        });

        assertThat(entries()).isEmpty();
    }

    @ParameterizedTest(name = "a batch {0}")
    @ValueSource(booleans = {false, true})
    void anOpenTransactionThatHasTheKeyKeepsIt(boolean batch) throws Exception {
        Connection caller = transaction();
        otherNode.postAll(caller, batch ? List.of(key, "other " + key) : List.of(key));

        assertThat(post(optimistic(impatient).build())).matches(Ledger::isInProgress);
        caller.commit();

        assertThat(post(post)).isEqualTo(replayed(key));
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void callsThatLookFirstAndCallsThatDoNotMakeOneEffect() throws Exception {
        List<Outcome<String>> outcomes = ledger.race(
                12,
                thread -> post((thread % 2 == 0 ? node : otherNode)
                        .define()
                        .optimistic(thread % 3 > 0)
                        .waitFor(Sandbox.LONG_TIMEOUT)
                        .build()));

        assertThat(outcomes).containsOnlyOnce(ran(key)).containsOnly(ran(key), replayed(key));
        assertThat(entries()).containsExactly(key);
    }

    private static TransactionalOperation.Builder<String> optimistic(Node node) {
        return node.define().optimistic(true).rejects(Declined.class, Declined::new);
    }

    private Outcome<String> post(TransactionalOperation<String> operation) {
        return operation.tryRun(call, connection -> write(connection, key));
    }

    private Future<Outcome<String>> postUntil(Gate gate) throws Exception {
        Future<Outcome<String>> slow = ledger.inBackground(() -> post.tryRun(call, connection -> {
            String receipt = write(connection, key);
            gate.pass();
            return receipt;
        }));
        gate.awaitArrival();
        return slow;
    }
}
