package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.ran;
import static dev.semel.jdbc.Ledger.replayed;
import static dev.semel.jdbc.Ledger.write;
import static dev.semel.jdbc.Ledger.writeAll;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.CommitFailedException;
import dev.semel.Outcome;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

abstract class RaceRules extends LedgerRules {
    private static final long SEED = 20_240_229;

    RaceRules(TransactionalContract contract) {
        super(contract);
    }

    @Test
    void thirtyTwoThreadsOnOneKeyMakeOneEffectThoughTheFirstHoldersRollBack() throws Exception {
        AtomicInteger runs = new AtomicInteger();
        List<TransactionalOperation<String>> posts = List.of(
                node.define().waitFor(Sandbox.LONG_TIMEOUT).build(),
                otherNode.define().waitFor(Sandbox.LONG_TIMEOUT).build());

        List<Outcome<String>> outcomes = ledger.race(
                32,
                thread -> posts.get(thread % 2).tryRun(call, connection -> {
                    String receipt = write(connection, key);
                    if (runs.incrementAndGet() <= 3) {
                        throw new IOException();
                    }
                    return receipt;
                }));

        assertThat(outcomes).containsOnlyOnce(ran(key));
        assertThat(outcomes).filteredOn(replayed(key)::equals).hasSize(28);
        assertThat(runs).hasValue(4);
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void differentKeysNeverFailEachOther() throws Exception {
        ledger.race(8, thread -> {
            TransactionalOperation<String> post = (thread % 2 == 0 ? node : otherNode)
                    .define()
                    .waitFor(Sandbox.LONG_TIMEOUT)
                    .build();
            for (String each : keys(key + "/" + thread, 0, 10)) {
                assertThat(post.tryRun(Call.of(each), connection -> write(connection, each)))
                        .isEqualTo(ran(each));
            }
            return true;
        });

        assertThat(entries()).hasSize(80);
    }

    /** Calls and batches, own and joined, succeeding and failing, all on a few keys that move on as they are used up. */
    @Test
    void theLedgerHoldsExactlyWhatCallersWereToldHadRun() throws Exception {
        List<String> keys = keys(key, 0, 100);
        List<List<String>> told = ledger.race(6, thread -> {
            Random random = new Random(SEED + thread);
            Connection caller = transaction();
            List<String> committed = new ArrayList<>();
            for (int turn = 0; turn < 30; turn++) {
                List<String> chosen = new ArrayList<>(keys.subList(3 * turn, 3 * turn + 6));
                Collections.shuffle(chosen, random);
                chosen = chosen.subList(0, random.nextBoolean() ? 1 : 2 + random.nextInt(4));
                committed.addAll(play(thread % 2 == 0 ? node : otherNode, caller, chosen, random));
            }
            return committed;
        });

        List<String> committed = told.stream().flatMap(List::stream).toList();
        assertThat(entries()).hasSizeGreaterThan(50).doesNotHaveDuplicates().hasSameSizeAs(committed);
        assertThat(entries()).hasSameElementsAs(committed);
        assertThat(node.postAll(keys))
                .isEqualTo(keys.stream()
                        .map(each -> committed.contains(each) ? replayed(each) : ran(each))
                        .toList());
    }

    /** Returns the keys whose work ran and was committed. */
    private List<String> play(Node player, Connection caller, List<String> keys, Random random) throws Exception {
        boolean joins = random.nextBoolean();
        boolean throwsUp = random.nextInt(5) == 0;
        boolean rollsBack = joins && random.nextInt(4) == 0;
        List<String> ran = new ArrayList<>();
        try {
            List<Outcome<String>> outcomes = joins
                    ? player.post()
                            .runBatch(caller, keys, Call::of, (connection, fresh) -> work(connection, fresh, throwsUp))
                    : player.post().runBatch(keys, Call::of, (connection, fresh) -> work(connection, fresh, throwsUp));
            for (int i = 0; i < keys.size(); i++) {
                if (!Ledger.isInProgress(outcomes.get(i))) {
                    assertThat(outcomes.get(i)).isIn(ran(keys.get(i)), replayed(keys.get(i)));
                }
                if (outcomes.get(i).equals(ran(keys.get(i)))) {
                    ran.add(keys.get(i));
                }
            }
        } catch (IOException planned) {
            assertThat(throwsUp).isTrue();
        } catch (CommitFailedException | SQLException e) {
            requireSerializationFailure(e, caller);
        }
        return end(caller, !rollsBack) || !joins ? ran : List.of();
    }

    private boolean end(Connection caller, boolean commits) throws SQLException {
        try {
            if (commits) {
                caller.commit();
                return true;
            }
        } catch (SQLException e) {
            requireSerializationFailure(e, caller);
        }
        caller.rollback();
        return false;
    }

    private static List<String> work(Connection connection, List<String> fresh, boolean throwsUp) throws Exception {
        List<String> receipts = writeAll(connection, fresh);
        if (throwsUp) {
            throw new IOException();
        }
        return receipts;
    }

    /** At SERIALIZABLE, PostgreSQL may fail any transaction that both reads records and writes them. */
    private void requireSerializationFailure(Exception failure, Connection caller) throws SQLException {
        assertThat(failure).hasStackTraceContaining("read/write dependencies");
        assertThat(caller.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
    }
}
