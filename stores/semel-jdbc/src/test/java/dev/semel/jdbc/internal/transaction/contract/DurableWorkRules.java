package dev.semel.jdbc.internal.transaction.contract;

import static dev.semel.jdbc.Ledger.write;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assumptions.assumeThat;
import static org.awaitility.Awaitility.await;

import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Attempt;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.DurableOperation;
import dev.semel.InProgressException;
import dev.semel.KeyCancelledException;
import dev.semel.KeyReusedException;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.Step;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Ledger;
import dev.semel.jdbc.Ledger.Declined;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.Store;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Durable work that is submitted in the application's transaction, and whose steps and undos are transactions. */
abstract class DurableWorkRules extends LedgerRules {
    private static final Duration SOON = Duration.ofMillis(25);

    private final Step.Database<String> reserve = Step.database("reserve", Codec.string());
    private final Step.Database<String> release = Step.database("release", Codec.string());
    private final Step.Database<String> book = Step.database("book", Codec.string());
    private final Set<String> begun = ConcurrentHashMap.newKeySet();
    private final Set<String> failedOnce = ConcurrentHashMap.newKeySet();
    private final List<Semel> started = new ArrayList<>();

    DurableWorkRules(TransactionalContract contract) {
        super(contract);
    }

    @Test
    void workStartsOnlyOnceItsTransactionCommitsAndOnceThoughItWasSubmittedTwice() throws Exception {
        DurableOperation<String, String> checkout = checkout(node.store());
        checkout(otherNode.store());
        Connection caller = transaction();

        assertThat(checkout.submit(caller, call, key).state()).isEqualTo(State.QUEUED);
        assertThat(checkout.submit(caller, call, key).state()).isEqualTo(State.QUEUED);
        assertThat(checkout.status(call).state()).isEqualTo(State.ABSENT);
        if (dialect != Dialect.SQLITE) {
            // Later work passes the open transaction, in the foreground and through the queue.
            checkout.run(Call.of("run " + key), "run " + key);
            Connection later = transaction();
            checkout.submit(later, Call.of("later " + key), "later " + key);
            later.commit();
            awaitEnd(checkout, "later " + key);
        }
        assertThat(begun).doesNotContain(key);
        caller.commit();

        awaitEnd(checkout, key);
        assertThat(checkout.submit(caller, call, key).result()).contains(Ledger.receipt(key + " booked"));
        assertThat(entries()).containsExactlyInAnyOrder(key + " reserved", key + " booked");
    }

    @ParameterizedTest(name = "the first commits {0}")
    @ValueSource(booleans = {false, true})
    void ofTwoTransactionsWithOneKeyTheSecondIsRefusedAndKeepsItsWrites(boolean commits) throws Exception {
        DurableOperation<String, String> checkout = checkout(node.store());
        DurableOperation<String, String> other = checkout(rival.store());
        Connection first = transaction();
        Connection second = transaction();
        checkout.submit(first, call, key);
        if (dialect != Dialect.SQLITE) {
            write(second, "own " + key);
        }

        assertThatThrownBy(() -> other.submit(second, call, key)).isInstanceOf(InProgressException.class);
        second.commit();
        commitOrRollBack(first, commits);

        if (commits) {
            awaitEnd(checkout, key);
        } else {
            assertThat(checkout.cancel(call).state()).isEqualTo(State.CANCELLED);
            assertThat(begun).isEmpty();
        }
        assertThat(entries()).hasSize(commits ? 2 : 0);
        assertThat(ledger.entries("own " + key)).hasSize(dialect == Dialect.SQLITE ? 0 : 1);
    }

    @Test
    void transactionsThatRaceForOneKeyAllCommitAndStartTheWorkOnce() throws Exception {
        List<DurableOperation<String, String>> nodes = List.of(checkout(node.store()), checkout(otherNode.store()));

        List<Boolean> accepted = ledger.race(6, index -> {
            Connection caller = transaction();
            try {
                return nodes.get(index % 2).submit(caller, call, key).state() != State.ABSENT;
            } catch (InProgressException lost) {
                return false;
            } finally {
                caller.commit();
            }
        });

        assertThat(accepted).contains(true);
        awaitEnd(nodes.get(0), key);
        assertThat(entries()).containsExactlyInAnyOrder(key + " reserved", key + " booked");
    }

    @Test
    void aRefusalLeavesTheCallersEarlierWritesAndSubmissionsAsTheyAre() throws Exception {
        DurableOperation<String, String> checkout = checkout(node.store());
        Call cancelled = Call.of("cancelled " + key);
        checkout.cancel(cancelled);
        Connection caller = transaction();
        write(caller, key + " before");
        checkout.submit(caller, call, key);

        assertThatThrownBy(() -> checkout.submit(caller, call, "another")).isInstanceOf(KeyReusedException.class);
        assertThatThrownBy(() -> checkout.submit(caller, cancelled, key)).isInstanceOf(KeyCancelledException.class);
        assertThatThrownBy(() -> checkout.submit(caller, Call.of("large " + key), "x".repeat((1 << 20) + 1)))
                .isInstanceOf(IllegalArgumentException.class);
        caller.commit();

        awaitEnd(checkout, key);
        assertThat(entries()).containsExactlyInAnyOrder(key + " before", key + " reserved", key + " booked");
    }

    @Test
    void aSnapshotOlderThanTheWorkOrItsCancellationNeverStartsItAgain() throws Exception {
        DurableOperation<String, String> checkout = checkout(node.store());
        Call cancelled = Call.of("cancelled " + key);
        Connection caller = transaction();
        Sql.execute(caller, "SELECT count(*) FROM semel_version");
        checkout.run(call, key);
        checkout.cancel(cancelled);

        try {
            assertThat(checkout.submit(caller, call, key).state()).isEqualTo(State.COMPLETED);
        } catch (InProgressException hiddenByTheSnapshot) {
            assertThat(caller.getTransactionIsolation()).isGreaterThan(Connection.TRANSACTION_READ_COMMITTED);
        }
        assertThatThrownBy(() -> checkout.submit(caller, cancelled, key))
                .isInstanceOfAny(KeyCancelledException.class, InProgressException.class);
        caller.commit();

        assertThat(checkout.status(call).state()).isEqualTo(State.COMPLETED);
        assertThat(checkout.status(cancelled).state()).isEqualTo(State.CANCELLED);
        assertThat(entries()).hasSize(2);
    }

    @Test
    void aTransactionThatRepeatsTheSubmissionOfRunningWorkHoldsUpNoOtherWork() throws Exception {
        assumeThat(dialect).as("SQLite has one writer").isNotEqualTo(Dialect.SQLITE);
        Ledger.Gate gate = new Ledger.Gate();
        DurableOperation<String, String> checkout = define(node.store()).build((input, steps) -> {
            gate.pass();
            return steps.run(book, connection -> write(connection, input));
        });
        checkout.submit(call, key);
        gate.awaitArrival();
        Connection caller = transaction();

        assertThat(checkout.submit(caller, call, key).state()).isEqualTo(State.RUNNING);
        gate.open();
        checkout.submit(Call.of("other " + key), "other " + key);
        awaitEnd(checkout, "other " + key);
        caller.commit();

        awaitEnd(checkout, key);
        assertThat(entries()).containsExactly(key);
    }

    @Test
    void stepsAndUndosCommitOnceEachWhileMoreThreadsWantThePoolThanItHasConnections() throws Exception {
        try (HikariDataSource pool = ledger.pool(10);
                JdbcStore store = ledger.sandbox
                        .builder(pool)
                        .timeout(Sandbox.LONG_TIMEOUT)
                        .build()) {
            DurableOperation<String, String> checkout = checkout(store);
            List<String> orders = Ledger.keys(key, 0, 24).stream()
                    .map(order -> order
                            + List.of("", " declined", " flaky", " declined flaky")
                                    .get(Math.floorMod(order.hashCode(), 4)))
                    .toList();

            ledger.race(orders.size(), index -> {
                String order = orders.get(index);
                return switch (index % 3) {
                    case 0 -> checkout.tryRun(Call.of(order), order);
                    case 1 -> checkout.submit(Call.of(order), order);
                    default -> submitInATransaction(pool, checkout, order);
                };
            });

            orders.forEach(order -> awaitEnd(checkout, order));
            stopNodes();
            assertThat(entries())
                    .containsExactlyInAnyOrderElementsOf(orders.stream()
                            .flatMap(order -> Stream.of(
                                    order + " reserved",
                                    order + (order.contains("declined") ? " released" : " booked")))
                            .toList());
        }
    }

    @Test
    void aSubmissionOverAFreedKeyKeepsItsDownstreamKeyEvenAfterARollback() throws Exception {
        Step.Outside<String> charge = Step.outside("charge", Codec.string());
        Call order = call.payload("tea");
        List<String> sent = new ArrayList<>();
        try (Semel old =
                Semel.builder(node.store()).storeTimeout(Sandbox.LONG_TIMEOUT).build()) {
            old.stepped("checkout " + key, Codec.string())
                    .steps(charge)
                    .build()
                    .tryRun(
                            order.credential("old token".getBytes(UTF_8)),
                            steps -> steps.run(charge, attempt -> {
                                sent.add(attempt.downstreamKey());
                                throw new IOException("timed out");
                            }));
            String id = old.records()
                    .find("checkout " + key, order.credential("old token".getBytes(UTF_8)))
                    .orElseThrow()
                    .id();
            old.records().forceNotHappened(id, "a test");
        }
        DurableOperation<String, String> checkout = define(node.store())
                .steps(charge)
                .waitFor(Sandbox.LONG_TIMEOUT)
                .build((input, steps) -> steps.run(charge, Attempt::downstreamKey));
        Call retry = order.credential("new token".getBytes(UTF_8));
        Connection caller = transaction();

        assertThat(checkout.submit(caller, retry, "tea").state()).isEqualTo(State.QUEUED);
        caller.rollback();
        assertThat(checkout.status(retry).state()).isEqualTo(State.ABSENT);
        assertThat(checkout.submit(caller, retry, "tea").state()).isEqualTo(State.QUEUED);
        caller.commit();

        assertThat(checkout.status(retry).state()).isNotEqualTo(State.ABSENT);
        assertThat(sent).containsExactly(checkout.run(retry, "tea"));
    }

    @Test
    void aPoolOfOneIsRefusedForDatabaseStepsOnly() {
        try (HikariDataSource pool = ledger.pool(1);
                JdbcStore store = ledger.sandbox
                        .builder(pool)
                        .timeout(Sandbox.LONG_TIMEOUT)
                        .build();
                Semel semel =
                        Semel.builder(store).storeTimeout(Sandbox.LONG_TIMEOUT).build()) {
            Step.Outside<String> mail = Step.outside("mail", Codec.string());

            assertThatThrownBy(() -> semel.durable("checkout " + key, Codec.string(), Codec.string())
                            .steps(mail, book)
                            .build((input, steps) -> input))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContainingAll("\"book\"", "two or more");
            assertThat(semel.durable("mail " + key, Codec.string(), Codec.string())
                            .steps(mail)
                            .build((input, steps) -> steps.run(mail, attempt -> input))
                            .run(call, "sent"))
                    .isEqualTo("sent");
        }
    }

    @Test
    void aDatabaseStepGoesOnFromWhatACallbackStoredWhileTheStepBeforeItRan() throws SQLException {
        Step.Outside<String> charge = Step.outside("charge", Codec.string());
        AtomicReference<DurableOperation<String, String>> checkout = new AtomicReference<>();
        checkout.set(define(node.store()).steps(charge).build((input, steps) -> {
            String receipt = steps.run(charge, attempt -> {
                checkout.get().settle(call, charge, Resolution.happened("by webhook"));
                return "by reply";
            });
            return steps.run(book, connection -> {
                begun.add(receipt);
                return write(connection, input + " " + receipt);
            });
        }));

        checkout.get().submit(call, key);

        awaitEnd(checkout.get(), key);
        assertThat(begun).containsExactly("by webhook");
        assertThat(entries()).containsExactly(key + " by webhook");
    }

    @Test
    void aDatabaseStepKeepsALargeInputForTheNextAttempt() throws SQLException {
        String input = "x".repeat(100_000);
        DurableOperation<String, String> checkout = define(node.store()).build((stored, steps) -> {
            steps.run(reserve, connection -> write(connection, key + " reserved"));
            return steps.run(book, connection -> failingOnce("flaky", "same: " + stored.equals(input)));
        });

        checkout.submit(call, input);

        awaitEnd(checkout, key);
        assertThat(checkout.status(call).result()).contains("same: true");
        assertThat(entries()).containsExactly(key + " reserved");
    }

    @AfterEach
    final void stopNodes() {
        endTransactions();
        started.forEach(Semel::close);
    }

    private static boolean submitInATransaction(
            HikariDataSource pool, DurableOperation<String, String> checkout, String order) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            checkout.submit(connection, Call.of(order), order);
            connection.commit();
            return true;
        }
    }

    /** An input that says "declined" is undone. One that says "flaky" fails once in its last step, after its write. */
    private DurableOperation<String, String> checkout(Store store) {
        return define(store).build((input, steps) -> {
            begun.add(input);
            steps.run(reserve, connection -> write(connection, input + " reserved"));
            steps.onUndo(release, connection -> failingOnce(input, write(connection, input + " released")));
            return steps.run(book, connection -> {
                String receipt = write(connection, input + " booked");
                if (input.contains("declined")) {
                    throw new Declined("no funds");
                }
                return failingOnce(input, receipt);
            });
        });
    }

    private String failingOnce(String input, String result) throws IOException {
        if (input.contains("flaky") && failedOnce.add(input)) {
            throw new IOException("flaky");
        }
        return result;
    }

    private DurableOperation.Builder<String, String> define(Store store) {
        Semel semel = Semel.builder(store)
                .storeTimeout(Sandbox.LONG_TIMEOUT)
                .sweepInterval(SOON.multipliedBy(2))
                .build();
        started.add(semel);
        return semel.durable("checkout " + key, Codec.string(), Codec.string())
                .steps(reserve, release, book)
                .rejects(Declined.class, Declined::new)
                .backOff(SOON, SOON);
    }

    private static void awaitEnd(DurableOperation<String, String> checkout, String order) {
        await(order)
                .pollInterval(Duration.ofMillis(10))
                .atMost(Sandbox.LONG_TIMEOUT)
                .until(() -> checkout.status(Call.of(order)).state(), State.COMPLETED::equals);
    }
}
