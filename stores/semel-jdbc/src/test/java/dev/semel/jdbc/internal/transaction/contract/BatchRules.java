package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.result;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Ledger.writeAll;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import dev.semel.BatchWork;
import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.State;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Gate;
import dev.semel.jdbc.Sandbox;
import java.io.IOException;
import java.sql.Connection;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;

abstract class BatchRules extends LedgerRules {
    private final String a = key + "/a";
    private final String b = key + "/b";
    private final String c = key + "/c";

    BatchRules(TransactionalContract contract) {
        super(contract);
    }

    @Test
    void onlyNewKeysReachTheWorkAndEachOnce() throws Exception {
        node.post(b);
        node.define().retention(Duration.ofMillis(1)).build().run(call, connection -> "old");
        await().pollInterval(Duration.ofMillis(5)).atMost(Sandbox.LONG_TIMEOUT).until(() -> state() == State.ABSENT);

        List<Outcome<String>> outcomes = node.post()
                .runBatch(List.of(c, b, key, a, c), Call::of, (connection, fresh) -> {
                    assertThat(fresh).containsExactly(c, key, a);
                    return writeAll(connection, fresh);
                });

        assertThat(outcomes).containsExactly(ran(c), replayed(b), ran(key), ran(a), replayed(c));
        assertThat(otherNode.post(a)).isEqualTo(replayed(a));
        assertThat(entries()).containsExactlyInAnyOrder(key, a, b, c);
    }

    @Test
    void aThousandKeysCommitTogetherAndReplayTogether() throws Exception {
        List<String> keys = keys(key, 0, 1_000);

        assertThat(node.postAll(keys)).isEqualTo(keys.stream().map(Ledger::ran).toList());
        assertThat(otherNode.postAll(keys))
                .isEqualTo(keys.stream().map(Ledger::replayed).toList());
        assertThat(entries()).hasSize(1_000);
    }

    @Test
    void resultsOfAnyLengthAreReplayedWhole() {
        for (int longest : new int[] {3, 70_000, 700_000}) {
            List<String> keys = keys(key + "/" + longest, 0, 3);
            List<String> results = List.of("", "\u5f35'\0".repeat(longest / 5), "x".repeat(longest));
            node.post().runBatch(keys, Call::of, (connection, fresh) -> results);

            assertThat(otherNode.post().runBatch(keys, Call::of, (connection, fresh) -> fresh))
                    .isEqualTo(results.stream()
                            .map(result -> new Outcome.Completed<>(result, true))
                            .toList());
        }
    }

    @Test
    void workThatThrowsKeepsNothingButWhatTheCallerWroteBefore() throws Exception {
        Connection caller = transaction();
        write(caller, key);
        assertThatThrownBy(() -> node.post().runBatch(caller, List.of(a, b), Call::of, (connection, fresh) -> {
                    writeAll(connection, fresh);
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);
        assertThat(node.postAll(caller, List.of(b, c))).containsExactly(ran(b), ran(c));

        caller.commit();

        assertThat(entries()).containsExactlyInAnyOrder(key, b, c);
        assertThat(otherNode.postAll(List.of(a, b))).containsExactly(ran(a), replayed(b));
    }

    @Test
    void aBatchWithoutResultsIsDoneOnlyOnceItsWorkHasReturned() throws Exception {
        Outcome<Void> done = new Outcome.Completed<>(null, false);
        Outcome<Void> replay = new Outcome.Completed<>(null, true);
        assertThatThrownBy(() -> node.note(List.of(a, b), (connection, fresh) -> {
                    writeAll(connection, fresh);
                    throw new IOException();
                }))
                .isInstanceOf(IOException.class);

        assertThat(node.note(List.of(a), Ledger::noteAll)).containsExactly(done);
        assertThat(node.note(List.of(b, a, b), Ledger::noteAll)).containsExactly(done, replay, replay);
        assertThat(otherNode.note(List.of(a, b, c), Ledger::noteAll)).containsExactly(replay, replay, done);
        assertThat(entries()).containsExactlyInAnyOrder(a, b, c);
    }

    @Test
    void aBatchWithoutResultsMayUseSavepointsAmongReplaysAndNewKeys() throws Exception {
        Outcome<Void> done = new Outcome.Completed<>(null, false);
        Outcome<Void> replay = new Outcome.Completed<>(null, true);
        BatchWork<String, Void, Exception> twice = (connection, fresh) -> {
            Savepoint start = connection.setSavepoint();
            writeAll(connection, fresh);
            connection.rollback(start);
            return Ledger.noteAll(connection, fresh);
        };

        assertThat(node.note(List.of(b), twice)).containsExactly(done);
        assertThat(node.note(List.of(a, b, c), twice)).containsExactly(done, replay, done);

        assertThat(otherNode.note(List.of(a, b, c), Ledger::noteAll)).containsOnly(replay);
        assertThat(entries()).containsExactlyInAnyOrder(a, b, c);
    }

    @Test
    void aWrongNumberOfResultsRollsBack() throws Exception {
        assertThatThrownBy(() -> node.post()
                        .runBatch(List.of(a, b), Call::of, (connection, fresh) -> List.of(write(connection, a))))
                .hasMessageContaining("1 results for 2 items");

        assertThat(entries()).isEmpty();
    }

    @Test
    void aBatchPassesOverTheKeyOfAnOpenCall() throws Exception {
        assumeThat(dialect).as("SQLite has one writer").isNotEqualTo(Dialect.SQLITE);
        Gate gate = new Gate();
        Future<String> single = ledger.inBackground(() -> node.post().run(Call.of(b), connection -> {
            gate.pass();
            return write(connection, b);
        }));
        gate.awaitArrival();

        List<Outcome<String>> outcomes = otherNode.postAll(List.of(a, b, c));
        gate.open();
        result(single);

        assertThat(outcomes).startsWith(ran(a)).endsWith(ran(c));
        assertThat(outcomes.get(1)).matches(Ledger::isInProgress);
        assertThat(entries()).containsExactlyInAnyOrder(a, b, c);
    }

    @Test
    void callsAndBatchesPassOverTheKeysOfAnOpenBatch() throws Exception {
        assumeThat(dialect).as("SQLite has one writer").isNotEqualTo(Dialect.SQLITE);
        Connection holder = transaction();
        node.postAll(holder, List.of(a, b));
        Connection caller = transaction();

        assertThat(otherNode.post(a)).matches(Ledger::isInProgress);
        assertThat(otherNode.post(key)).isEqualTo(ran(key));
        List<Outcome<String>> outcomes = otherNode.postAll(caller, List.of(c, b));
        caller.commit();
        holder.commit();

        assertThat(outcomes.get(0)).isEqualTo(ran(c));
        assertThat(outcomes.get(1)).matches(Ledger::isInProgress);
        assertThat(entries()).containsExactlyInAnyOrder(key, a, b, c);
    }
}
