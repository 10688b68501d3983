package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.receipt;
import static dev.semel.jdbc.Ledger.write;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Records;
import dev.semel.RefusedException;
import dev.semel.State;
import dev.semel.Status;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Sandbox;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Cancelling the key of a transactional call, from that operation and from a leased one of the same name. */
abstract class CancelRules extends LedgerRules {
    private final Operation<String> leased;

    CancelRules(TransactionalContract contract) {
        super(contract);
        leased = otherNode.semel().operation("post", Codec.string()).build();
    }

    @ParameterizedTest(name = "leased {0}")
    @ValueSource(booleans = {false, true})
    void aLateCallIsRefusedAloneInAnyTransaction(boolean fromLeased) throws Exception {
        assertThat(cancel(fromLeased, call).state()).isEqualTo(State.CANCELLED);
        assertThat(cancel(!fromLeased, call).state()).isEqualTo(State.CANCELLED);

        assertThat(node.post().tryRun(call.payload("any"), connection -> write(connection, key)))
                .matches(CancelRules::isCancelled);
        assertThat(node.postAll(List.of(key, key + "/batch")).get(0)).matches(CancelRules::isCancelled);
        Connection caller = transaction();
        write(caller, key + "/before");
        assertThat(node.post(caller, key)).matches(CancelRules::isCancelled);
        caller.commit();

        assertThat(entries()).containsExactlyInAnyOrder(key + "/batch", key + "/before");
    }

    @ParameterizedTest(name = "commits {0}")
    @ValueSource(booleans = {false, true})
    void anOpenTransactionOfTheCallersDecides(boolean commits) throws Exception {
        Connection caller = transaction();
        assertThat(node.post(caller, key)).isEqualTo(ran(key));

        assertThat(rival.post().cancel(call).state()).isEqualTo(State.RUNNING);
        Future<Status<String>> waiting = ledger.inBackground(() -> leased.cancel(call));
        if (dialect != Dialect.SQLITE) {
            // A cancel that waits for the transaction holds up no other call of its node.
            assertThat(leased.run(Call.of("other " + key), attempt -> "ran")).isEqualTo("ran");
        }
        assertThat(waiting.isDone()).isFalse();
        commitOrRollBack(caller, commits);

        assertDecided(Ledger.result(waiting), commits);
    }

    @ParameterizedTest(name = "commits {0}")
    @ValueSource(booleans = {false, true})
    void anOpenTransactionOfSemelsDecides(boolean commits) throws Exception {
        Ledger.Gate gate = new Ledger.Gate();
        Future<Outcome<String>> request = ledger.inBackground(() -> node.post().tryRun(call, connection -> {
            write(connection, key);
            gate.pass();
            if (!commits) {
                throw new IOException();
            }
            return receipt(key);
        }));
        gate.awaitArrival();

        Future<Status<String>> waiting = ledger.inBackground(() -> leased.cancel(call));
        assertThat(rival.post().cancel(call).state()).isEqualTo(State.RUNNING);
        gate.open();
        Ledger.result(request);

        assertDecided(Ledger.result(waiting), commits);
    }

    @Test
    void aKeyThatHasExpiredOrWasFreedIsCancelledAtTheFirstTry() throws Exception {
        Call freed = Call.of(key + "/freed");
        leased.tryRun(freed, attempt -> {
            throw new IOException();
        });
        Records records = otherNode.semel().records();
        records.forceNotHappened(records.find("post", freed).orElseThrow().id(), "a test");
        node.define().retention(Duration.ofMillis(1)).build().run(call, connection -> "old");
        await().pollInterval(Duration.ofMillis(5)).atMost(Sandbox.LONG_TIMEOUT).until(() -> state() == State.ABSENT);

        assertThat(node.post().cancel(call).state()).isEqualTo(State.CANCELLED);
        assertThat(node.post().cancel(freed).state()).isEqualTo(State.CANCELLED);

        assertThat(node.postAll(List.of(key, freed.key()))).allMatch(CancelRules::isCancelled);
    }

    /** The keys are new, so on MySQL the transactions meet in the same gaps of the index. */
    @Test
    void ofManyCancelsThatRaceTheirCallsNoneIsBothCancelledAndCommitted() throws Exception {
        List<String> keys = Ledger.keys(key, 0, 12);

        List<Object> answers = ledger.race(3 * keys.size(), index -> {
            String raced = keys.get(index / 3);
            return index % 3 == 0
                    ? node.post(raced)
                    : cancel(index % 3 == 1, Call.of(raced)).state();
        });

        List<String> committed = entries();
        for (int i = 0; i < keys.size(); i++) {
            String raced = keys.get(i);
            boolean happened = committed.contains(raced);
            assertThat(answers.subList(3 * i, 3 * i + 3))
                    .as(raced)
                    .doesNotContain(happened ? State.CANCELLED : State.COMPLETED);
            assertThat(answers.get(3 * i).equals(ran(raced))).as(raced).isEqualTo(happened);
            assertThat(node.post().cancel(Call.of(raced)).state())
                    .isEqualTo(happened ? State.COMPLETED : State.CANCELLED);
        }
        assertThat(committed).doesNotHaveDuplicates();
    }

    private void assertDecided(Status<String> answer, boolean committed) throws Exception {
        for (Status<String> status : List.of(answer, node.post().cancel(call))) {
            assertThat(status.state()).isEqualTo(committed ? State.COMPLETED : State.CANCELLED);
            assertThat(status.result().orElse(null)).isEqualTo(committed ? receipt(key) : null);
        }
        assertThat(entries()).hasSize(committed ? 1 : 0);
    }

    private Status<String> cancel(boolean fromLeased, Call cancelled) {
        return fromLeased ? leased.cancel(cancelled) : otherNode.post().cancel(cancelled);
    }

    private static boolean isCancelled(Outcome<?> outcome) {
        return outcome instanceof Outcome.Refused<?> refused
                && refused.reason() == RefusedException.Reason.KEY_CANCELLED;
    }
}
