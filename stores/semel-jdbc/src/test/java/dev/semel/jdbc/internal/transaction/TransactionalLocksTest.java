package dev.semel.jdbc.internal.transaction;

import static dev.semel.jdbc.Ledger.keys;
import static dev.semel.jdbc.Ledger.result;
import static dev.semel.jdbc.Ledger.writeAll;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Outcome;
import dev.semel.jdbc.Backend;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Gate;
import dev.semel.jdbc.Ledger.Node;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.dialect.mysql.MysqlDialect;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.Tables;
import dev.semel.store.Transaction;
import dev.semel.store.Transaction.Busy;
import dev.semel.store.Transaction.Claim;
import dev.semel.store.Transaction.Won;
import dev.semel.store.Transactions;
import dev.semel.store.Write;
import dev.semel.testkit.Relay;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.Future;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransactionalLocksTest {
    @Test
    void anOpenBatchHoldsAFewOfPostgresLocksHoweverManyKeysAndCallersItHas() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            ledger.node(1)
                    .post()
                    .runBatch(keys("key", 0, 1_000), key -> Call.of(key).caller(key), (connection, fresh) -> {
                        assertThat(Sql.first(
                                        connection,
                                        "SELECT count(*) FROM pg_locks WHERE pid = pg_backend_pid()",
                                        row -> row.getInt(1)))
                                .hasValueSatisfying(locks -> assertThat(locks).isBetween(1, 50));
                        return writeAll(connection, fresh);
                    });

            assertThat(ledger.entries("")).hasSize(1_000);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB", "H2"})
    void largeOverlappingBatchesInAnyOrderRunEachKeyOnce(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            List<Node> nodes = List.of(ledger.node(2), ledger.node(2));

            List<List<Outcome<String>>> outcomes = ledger.race(4, racer -> {
                List<String> keys = new ArrayList<>(keys("key", 100 * racer, 100 * racer + 600));
                Collections.shuffle(keys, new Random(racer));
                return nodes.get(racer % 2).postAll(keys);
            });
            nodes.get(0).postAll(keys("key", 0, 900));

            assertThat(outcomes.stream().flatMap(List::stream))
                    .allMatch(outcome -> outcome instanceof Outcome.Completed || Ledger.isInProgress(outcome));
            assertThat(ledger.entries("")).hasSize(900).doesNotHaveDuplicates();
        }
    }

    @Test
    void aPostgresBatchWithoutResultsWritesEachRecordOnceAndIsInProgressUntilItCommits() throws Exception {
        try (Ledger ledger = new Ledger(Backend.POSTGRESQL.create())) {
            Node other = ledger.node(1);

            ledger.node(1).note(List.of("a", "b"), (connection, fresh) -> {
                assertThat(other.note(List.of("a"), Ledger::noteAll)).allMatch(Ledger::isInProgress);
                assertThat(other.note(List.of("b", "c"), Ledger::noteAll))
                        .extracting(Ledger::isInProgress)
                        .containsExactly(true, false);
                return Ledger.noteAll(connection, fresh);
            });

            assertThat(ledger.entries("")).containsExactlyInAnyOrder("a", "b", "c");
            // The version that an upsert writes names its writer in xmax.
            assertThat(ledger.sandbox.number("SELECT count(*) FROM semel_records WHERE completed AND xmax::text = '0'"))
                    .isEqualTo(3);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void largeBatchesOfDifferentKeysAreOpenSideBySide(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Transactions transactions = ledger.node(3).store().transactions().orElseThrow();
            try (Transaction first = transactions.begin()) {
                first.claim(claims("first", 1_000), false);

                assertThat(claimOnce(transactions, claims("second", 1_000))).containsOnly(new Won());
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void batchesAndCallsPassOverTheKeysOfABatchThatSharesItsSlots(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(ledger.pool(1), Duration.ofMillis(5_900));
            Gate gate = new Gate();
            Future<?> holder = ledger.inBackground(() -> ledger.node(1)
                    .post()
                    .runBatch(List.of("b", "c"), Call::of, (connection, fresh) -> {
                        gate.pass();
                        return writeAll(connection, fresh);
                    }));
            gate.awaitArrival();

            List<Outcome<String>> outcomes = node.postAll(List.of("a", "b", "d"));
            assertThat(node.post("c")).matches(Ledger::isInProgress);
            gate.open();
            result(holder);

            assertThat(outcomes).startsWith(Ledger.ran("a")).endsWith(Ledger.ran("d"));
            assertThat(outcomes.get(1)).matches(Ledger::isInProgress);
            assertThat(ledger.entries("")).containsExactlyInAnyOrder("a", "b", "c", "d");
            assertThat(node.postAll(List.of("a", "d"))).containsExactly(Ledger.replayed("a"), Ledger.replayed("d"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void batchesThatDeadlockWhenTheirKeysHolderRollsBackStartAgain(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Transactions holders = ledger.node(1).store().transactions().orElseThrow();
            Transactions waiters = ledger.node(3).store().transactions().orElseThrow();
            Transaction holder = holders.begin();
            holder.claim(claims("key", 2), false);
            Future<List<List<Claim>>> race =
                    ledger.inBackground(() -> ledger.race(2, racer -> claimOnce(waiters, claims("key", 2))));
            // The server renews this table only after 100 ms without a reader.
            eventually().pollInterval(Duration.ofMillis(300)).until(() -> ledger.sandbox.number("""
                    SELECT count(*) FROM information_schema.innodb_trx
                    WHERE trx_state = 'LOCK WAIT'
                    """) >= 2);

            holder.close();

            assertThat(result(race)).contains(List.of(new Won(), new Won()));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aKeyThatSharesASlotIsBusyOnlyIfTheOtherOutlastsItsTimeout(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Relay relay = ledger.sandbox.relay();
            JdbcStore store = ledger.node(3).store();
            Transactions transactions = store.transactions().orElseThrow();
            List<Write> twins = sharingASlot(Sandbox.tablesOf(store));
            List<Write> second = List.of(twins.get(1));
            Transaction holder = transactions.begin();
            holder.claim(List.of(twins.get(0)), false);

            assertThat(claimOnce(transactions, second)).containsExactly(new Busy());
            assertThat(claimOnce(transactions, List.of(twins.get(1), claim("free"))))
                    .containsExactly(new Busy(), new Won());

            // The waiter looks for a record after each try. The holder ends during its second look.
            relay.onNextRequest("SERIALIZABLE", Relay.Fault.none());
            Future<Void> refused = relay.onNextRequest("SERIALIZABLE", Relay.Fault.delayReply(Duration.ofSeconds(1)));
            Future<List<Claim>> waiter = ledger.inBackground(() -> claimOnce(transactions, second));
            result(refused);
            holder.close();
            assertThat(result(waiter)).containsExactly(new Won());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB"})
    void aLeasedClaimOfAnOpenTransactionsKeyDoesNotHoldUpTheLane(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            JdbcStore store = ledger.node(2).store();
            Connection caller = ledger.sandbox.connect();
            caller.setAutoCommit(false);
            try (Transaction open = store.transactions().orElseThrow().join(caller)) {
                open.claim(List.of(claim("held"), claim("held too")), false);

                Future<?> blocked = store.claim(claim("held")).toCompletableFuture();

                assertThat(Writes.get(store.claim(claim("free")))).isEmpty();
                assertThat(blocked).isNotDone();
            }
            caller.rollback();
            eventually().until(() -> Writes.get(store.read(Writes.id("held"))).isPresent());
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB", "H2"})
    void readUncommittedNeverReplaysWhatMayYetRollBack(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Connection holder = ledger.sandbox.connect();
            holder.setAutoCommit(false);
            Connection reader = ledger.sandbox.connect();
            reader.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            reader.setAutoCommit(false);
            Node node = ledger.node(1);
            node.post(holder, "key");

            assertThat(node.post(reader, "key")).matches(Ledger::isInProgress);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void aGapLockOnTheRecordsSparesTheCallersTransaction(Backend backend) throws Exception {
        try (Ledger ledger = new Ledger(backend.create())) {
            Node node = ledger.node(ledger.pool(1), Duration.ofMillis(5_900));
            Connection holder = ledger.sandbox.connect();
            holder.setAutoCommit(false);
            Sql.execute(holder, "SELECT id FROM semel_records FOR UPDATE");
            Connection caller = ledger.sandbox.connect();
            caller.setAutoCommit(false);
            Ledger.write(caller, "before");

            assertThat(node.post(caller, "key")).matches(Ledger::isInProgress);
            assertThat(node.postAll(caller, keys("key", 0, 2))).allMatch(Ledger::isInProgress);
            caller.commit();

            assertThat(ledger.entries("")).containsExactly("before");
        }
    }

    private static List<Write> claims(String stem, int count) {
        return keys(stem, 0, count).stream().map(Writes::claim).toList();
    }

    private static List<Claim> claimOnce(Transactions transactions, List<Write> claims) {
        try (Transaction transaction = transactions.begin()) {
            return transaction.claim(claims, false);
        }
    }

    private static List<Write> sharingASlot(Tables tables) {
        Map<Integer, Write> bySlot = new HashMap<>();
        while (true) {
            Write claim = claim("key" + bySlot.size());
            Write twin = bySlot.put(MysqlDialect.slot(tables, claim.id()), claim);
            if (twin != null) {
                return List.of(twin, claim);
            }
        }
    }
}
