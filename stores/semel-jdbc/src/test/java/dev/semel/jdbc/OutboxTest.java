package dev.semel.jdbc;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Semel;
import dev.semel.jdbc.internal.outbox.OutboxFormat;
import dev.semel.jdbc.internal.outbox.OutboxQueue;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.MemoryStore;
import dev.semel.store.Page;
import dev.semel.store.StoreException;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** The outbox and its relay on every database. A message's first letter is its key. */
class OutboxTest {
    private static final Duration NEVER = Duration.ofDays(1);

    private final FakeBroker broker = new FakeBroker();
    private Sandbox database;
    private JdbcStore store;
    private Outbox outbox;

    private void open(Backend backend) {
        database = backend.create();
        store = database.store(database.pool(4, pool -> {
            if (backend == Backend.MYSQL) {
                pool.setTransactionIsolation("TRANSACTION_READ_UNCOMMITTED");
            }
        }));
        outbox = Outbox.create(store);
    }

    @AfterEach
    void close() {
        if (database != null) {
            database.close();
        }
    }

    private OutboxRelay.Builder relay(Semel.Builder semel, Publisher publisher) {
        return OutboxRelay.builder(
                        database.own(semel.storeTimeout(Sandbox.LONG_TIMEOUT).build()), outbox, publisher)
                .retryBlockedAfter(NEVER);
    }

    private void startRelay() {
        database.own(relay(Semel.builder(store), broker)
                .pollInterval(Duration.ofMillis(20))
                .start());
    }

    private static OutboxMessage message(String value) {
        return OutboxMessage.of("orders", value.substring(0, 1), value).id(value.strip());
    }

    private Connection begin(String... values) throws SQLException {
        Connection connection = database.connect();
        connection.setAutoCommit(false);
        outbox.addAll(connection, Stream.of(values).map(OutboxTest::message).toList());
        return connection;
    }

    private void commit(String... values) throws SQLException {
        try (Connection connection = begin(values)) {
            connection.commit();
        }
    }

    private static String[] series(String key, int count) {
        return IntStream.range(0, count).mapToObj(n -> key + n).toArray(String[]::new);
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .pollInterval(Duration.ofMillis(10))
                .atMost(Duration.ofMinutes(1))
                .untilAsserted(assertion);
    }

    private void awaitEmpty() {
        eventually(() -> assertThat(outbox.backlog().messages()).isZero());
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL", "MARIADB", "H2"})
    void aRowThatCommitsLateIsPublishedAndOneThatRollsBackIsNot(Backend backend) throws SQLException {
        open(backend);
        Connection late = begin("a1");
        Connection rolledBack = begin("a2");
        broker.failureOf = value -> value.equals("b1") ? new Publisher.Unsendable("no", null) : null;
        commit("a3", "a4", "a5", "b1", "b2");
        startRelay();
        eventually(() -> assertThat(database.number("SELECT count(*) FROM semel_outbox WHERE held = TRUE"))
                .isEqualTo(2));

        rolledBack.rollback();
        late.commit();

        eventually(() -> assertThat(broker.received()).containsExactly("a3", "a4", "a5", "a1"));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void aRowThatCommitsInTheMidstOfABatchInFlightIsNeitherSkippedNorDeleted(Backend backend) throws SQLException {
        open(backend);
        commit(series("a", 100));
        Connection late = begin("b1");
        commit(series("c", 100));
        broker.failureOf = value -> {
            if (value.equals("a0")) {
                Sql.quietly(late::commit);
            }
            return null;
        };

        startRelay();

        awaitEmpty();
        assertThat(broker.received()).hasSize(201).endsWith("b1");
    }

    @ParameterizedTest
    @EnumSource(names = {"MYSQL", "MARIADB"})
    void holdingAndDeletingRunsOfRowsWaitsForNoUncommittedNeighbour(Backend backend) throws SQLException {
        open(backend);
        broker.failureOf = value -> value.equals("h0") ? new Publisher.Unsendable("no", null) : null;
        Connection neighbours = begin("x1");
        for (String key : List.of("a", "h", "b")) {
            commit(series(key, 50));
            outbox.add(neighbours, message("x" + key));
        }

        startRelay();

        eventually(() -> assertThat(database.number("SELECT count(*) FROM semel_outbox WHERE held = TRUE"))
                .isEqualTo(50));
        eventually(() ->
                assertThat(database.number("SELECT count(*) FROM semel_outbox")).isEqualTo(50));
        neighbours.rollback();
    }

    /** With one row in three missing, the rows in flight are more ranges than a read can skip. */
    @ParameterizedTest
    @CsvSource({"POSTGRESQL, 3", "POSTGRESQL, 997", "MYSQL, 997", "MARIADB, 3", "H2, 997"})
    void aRowThatCommitsFarBehindADrainPrecedesTheLaterRowsOfItsKey(Backend backend, int gapEvery) throws SQLException {
        open(backend);
        int backlog = 5 * OutboxQueue.BATCH_ROWS;
        commit(series("a", backlog));
        database.execute("DELETE FROM semel_outbox WHERE MOD(seq, " + gapEvery + ") = 0 AND seq < 8000");
        long left = outbox.backlog().messages();
        // It fills the first gap while the third batch is sent.
        broker.failureOf = value -> {
            if (broker.batches.size() == 3 && broker.received.size() % OutboxQueue.BATCH_ROWS == 1_000) {
                insertAt(backend, gapEvery, message("a-late"));
            }
            return null;
        };

        startRelay();

        awaitEmpty();
        List<String> received = broker.received();
        assertThat(received).hasSize((int) left + 1).doesNotHaveDuplicates();
        assertThat(received.indexOf("a-late")).isEqualTo(broker.batches.get(0) + 2 * OutboxQueue.BATCH_ROWS);
        assertThat(received.stream()
                        .filter(value -> !value.equals("a-late"))
                        .map(value -> Integer.valueOf(value.substring(1))))
                .isSorted();
    }

    private void insertAt(Backend backend, long seq, OutboxMessage message) {
        try (Connection connection = database.connect()) {
            Sql.update(
                    connection,
                    "INSERT INTO semel_outbox (seq, lane, created_at, message_id, topic, body) "
                            + (backend == Backend.POSTGRESQL || backend == Backend.H2 ? "OVERRIDING SYSTEM VALUE" : "")
                            + " VALUES (?, ?, 0, ?, 'orders', ?)",
                    seq,
                    OutboxFormat.keyHash(message),
                    new byte[] {1},
                    OutboxFormat.encode(message));
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void readsAndDeletesTakeTurnsOnTheOneConnectionThatTheStoreLeaves(Backend backend) throws SQLException {
        database = backend.create();
        store = database.store(database.pool(2));
        outbox = Outbox.create(store);
        String[] backlog = series("a", 2 * OutboxQueue.BATCH_ROWS);
        commit(backlog);

        startRelay();

        awaitEmpty();
        assertThat(broker.received()).isEqualTo(List.of(backlog));
    }

    @Test
    void whileDeletesFailAtMostTwoBatchesAreSentAndNoneTwice() throws SQLException {
        open(Backend.POSTGRESQL);
        String[] backlog = series("a", 3 * OutboxQueue.BATCH_ROWS);
        commit(backlog);
        database.execute(
                "CREATE SEQUENCE refusals",
                "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql"
                        + " AS 'BEGIN PERFORM nextval(''refusals''); RAISE EXCEPTION ''no''; END'",
                "CREATE TRIGGER refuse BEFORE DELETE ON semel_outbox EXECUTE FUNCTION refuse()");

        startRelay();

        eventually(() ->
                assertThat(database.number("SELECT last_value FROM refusals")).isGreaterThan(3));
        assertThat(broker.batches).hasSize(2);
        database.execute("DROP TRIGGER refuse ON semel_outbox");
        awaitEmpty();
        assertThat(broker.received()).isEqualTo(List.of(backlog));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void messagesOfVeryDifferentSizesKeepTheirOrder(Backend backend) throws SQLException {
        open(backend);
        String[] values = series("a", 600);
        commit(IntStream.range(0, values.length)
                .mapToObj(n -> values[n] + " ".repeat(n / 10 == 30 ? 1 << 20 : n % 50 * 300))
                .toArray(String[]::new));

        startRelay();

        awaitEmpty();
        assertThat(broker.received()).containsExactly(values);
    }

    @ParameterizedTest
    @EnumSource
    void aMessageThatWasRefusedForNowDoesNotQueueBehindThoseThatAreRefusedForGood(Backend backend) throws SQLException {
        open(backend);
        AtomicBoolean down = new AtomicBoolean(true);
        broker.failureOf = value -> value.equals("a1")
                ? (down.getAndSet(false) ? Publisher.Unsendable.forNow("down", null) : null)
                : new Publisher.Unsendable("too large", null);
        // At one a second, these would take five minutes.
        commit(IntStream.range(0, 300)
                .mapToObj(n -> Character.toString('一' + n))
                .toArray(String[]::new));
        commit("a1");

        database.own(relay(Semel.builder(store), broker)
                .retryBlockedAfter(Duration.ofMillis(10))
                .start());

        eventually(() -> assertThat(broker.received()).containsExactly("a1"));
    }

    @ParameterizedTest
    @EnumSource
    void aBlockedKeyWithMoreThanABatchBehindItDelaysNoOtherKeyAndKeepsItsOrder(Backend backend) throws SQLException {
        open(backend);
        broker.failureOf = value -> value.equals("a0") ? new Publisher.Unsendable("too large ✗", null) : null;
        String[] held = series("a", 2 * OutboxQueue.BATCH_ROWS + 100);
        commit(held);
        commit("b1");
        startRelay();
        eventually(() -> assertThat(broker.received()).containsExactly("b1"));
        commit("a-later", "b2");
        eventually(() -> assertThat(outbox.backlog().messages()).isEqualTo(held.length + 1));

        assertThat(outbox.backlog().blocked()).isEqualTo(1);
        assertThat(outbox.backlog().oldestAge()).isPositive().isLessThan(Duration.ofMinutes(10));
        assertThat(outbox.blocked(null, 10).items()).singleElement().satisfies(blocked -> {
            assertThat(blocked.id()).isEqualTo("a0");
            assertThat(blocked.reason()).isEqualTo("too large ✗");
        });
        assertThat(outbox.drop("a1")).as("a message that only waits").isFalse();

        broker.failureOf = value -> null;
        assertThat(outbox.retry("a0")).isTrue();
        awaitEmpty();
        assertThat(broker.received())
                .isEqualTo(Stream.of(Stream.of("b1", "b2"), Stream.of(held), Stream.of("a-later"))
                        .flatMap(part -> part)
                        .toList());
    }

    @Test
    void aRelaySurvivesAnError() throws SQLException {
        open(Backend.SQLITE);
        broker.failureOf = value -> {
            broker.failureOf = later -> null;
            throw new OutOfMemoryError("planted");
        };
        commit("a1", "a2");

        startRelay();

        eventually(() -> assertThat(broker.received()).containsExactly("a1", "a2"));
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "SQLITE"})
    void eachKeyKeepsItsOrderThroughRandomRefusalsAndOutages(Backend backend) throws SQLException {
        open(backend);
        Random faults = new Random(3);
        broker.failureOf = value -> switch (faults.nextInt(150)) {
            case 0 -> new Publisher.Unsendable("by chance", null);
            case 1 -> new IOException("by chance");
            default -> null;
        };
        startRelay();
        Random keys = new Random(4);
        List<String> sent = IntStream.range(0, 1_000)
                .mapToObj(n -> (char) ('a' + keys.nextInt(8)) + "" + n)
                .toList();

        for (int from = 0; from < sent.size(); from += 100) {
            commit(sent.subList(from, from + 100).toArray(String[]::new));
        }

        eventually(() -> {
            outbox.blocked(null, 100).items().forEach(blocked -> outbox.retry(blocked.id()));
            assertThat(outbox.backlog().messages()).isZero();
        });
        var byKey = Collectors.groupingBy((String value) -> value.charAt(0));
        assertThat(broker.received().stream().distinct().collect(byKey))
                .isEqualTo(sent.stream().collect(byKey));
    }

    @Test
    void aPausedRelayThatLostItsLockResendsButNeitherReordersNorDeletesWhatItDidNotSend() throws Exception {
        open(Backend.SQLITE);
        commit("a1", "a2");
        CompletableFuture<Void> frozen = new CompletableFuture<>();
        CompletableFuture<Void> resumed = new CompletableFuture<>();
        broker.failureOf = value -> {
            if (frozen.complete(null)) {
                resumed.join();
            }
            return value.equals("a3") ? new Publisher.Unsendable("not yet", null) : null;
        };
        // Each has a lock of its own, so the first never learns that it is not alone.
        OutboxRelay paused = relay(Semel.builder(MemoryStore.create()), broker).start();
        frozen.get();
        FakeBroker successorsBroker = new FakeBroker();
        try (OutboxRelay successor =
                relay(Semel.builder(store), successorsBroker).start()) {
            awaitEmpty();
        }
        commit("a3", "a4");

        resumed.complete(null);
        eventually(() -> assertThat(outbox.backlog().blocked()).isEqualTo(1));
        paused.close();

        assertThat(successorsBroker.received()).containsExactly("a1", "a2");
        assertThat(broker.received()).containsExactly("a1", "a2");
        assertThat(outbox.backlog().messages()).isEqualTo(2);
    }

    @Test
    void aLocalCommitIsPublishedWithoutWaitingForThePoll() throws SQLException {
        open(Backend.POSTGRESQL);
        OutboxRelay relay = database.own(
                relay(Semel.builder(store), broker).pollInterval(NEVER).start());
        eventually(() -> assertThat(relay.isLeading()).isTrue());
        Connection slow = begin("a1");
        commit("b1");
        eventually(() ->
                assertThat(database.number("SELECT count(*) FROM semel_outbox")).isZero());

        slow.commit();

        eventually(() -> assertThat(broker.received()).containsExactly("b1", "a1"));
    }

    @Test
    void aBatchIsBoundedInBytes() throws SQLException {
        open(Backend.SQLITE);
        commit(Stream.of(series("a", 5))
                .map(value -> value + " ".repeat(3 << 20))
                .toArray(String[]::new));

        startRelay();

        awaitEmpty();
        assertThat(broker.batches).containsExactly(2, 2, 1);
        assertThat(broker.received()).containsExactly(series("a", 5));
    }

    @Test
    void rowsInANewerFormatOrDamagedAreBlockedNeverMisreadAndListedInPages() throws SQLException {
        open(Backend.SQLITE);
        commit("a1", "a2", "b1", "c1");
        database.execute(
                "UPDATE semel_outbox SET body = x'02' WHERE seq = 1",
                "UPDATE semel_outbox SET body = x'017fffffff' WHERE seq = 3");

        startRelay();

        eventually(() -> assertThat(broker.received()).containsExactly("c1"));
        Page<BlockedMessage> first = outbox.blocked(null, 1);
        Page<BlockedMessage> second = outbox.blocked(first.next(), 1);
        assertThat(first.items().get(0).reason()).contains("format 2", "Upgrade");
        assertThat(second.items().get(0).reason()).contains("damaged");
        assertThat(second.next()).isNull();
        assertThat(outbox.drop("a1")).isTrue();
        eventually(() -> assertThat(broker.received()).containsExactly("c1", "a2"));
    }

    @Test
    void theStoredFormAndTheKeyHashNeverChange() {
        OutboxMessage message = OutboxMessage.of("t", "k", null).id("i").header("h", "v");

        assertThat(HexFormat.of().formatHex(OutboxFormat.encode(message)))
                .isEqualTo(
                        "01" + "0000000169" + "0000000174" + "000000016b" + "ffffffff" + "0000000168" + "0000000176");
        assertThat(Long.toHexString(OutboxFormat.keyHash(message))).isEqualTo("cd051df7a2cd4647");
    }

    @Test
    void badMessagesAreRefusedBeforeAnyIsWritten() throws SQLException {
        open(Backend.SQLITE);
        Connection connection = database.connect();
        OutboxMessage fine = message("a1");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> outbox.add(connection, fine))
                .withMessageContaining("auto-commit");
        connection.setAutoCommit(false);

        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        outbox.addAll(connection, List.of(fine, OutboxMessage.ofBytes("t", null, new byte[8 << 20]))))
                .withMessageContaining("8 MiB");
        assertThatIllegalArgumentException().isThrownBy(() -> OutboxMessage.of("a b", null, null));
        for (String id : List.of("", " ", "a ", "\"a\"", "\ud800", "x".repeat(256))) {
            assertThatIllegalArgumentException().isThrownBy(() -> fine.id(id));
        }
        connection.commit();
        assertThat(outbox.backlog().messages()).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void racingNodesAllCreateTheTableAndANewerOneIsRefused(Backend backend) throws Exception {
        database = backend.create();
        store = database.store(database.pool(5));
        assertThatThrownBy(() -> Outbox.open(store)).hasMessageContaining("semel schema --outbox");

        Stream.generate(() ->
                        CompletableFuture.supplyAsync(() -> Outbox.create(store), task -> new Thread(task).start()))
                .limit(4)
                .toList()
                .forEach(CompletableFuture::join);

        assertThat(Outbox.open(store).backlog().messages()).isZero();
        database.execute("INSERT INTO semel_outbox_version VALUES (2)");
        assertThatThrownBy(() -> Outbox.create(store))
                .isInstanceOf(StoreException.class)
                .hasMessageContaining("version 2");
    }

    @Test
    void manyBlockedMessagesThatAreDueAreRetriedOneAtATime() throws SQLException {
        open(Backend.SQLITE);
        broker.failureOf = value -> new Publisher.Unsendable("too large", null);
        commit("a", "b", "c", "d", "e", "f");

        database.own(relay(Semel.builder(store), broker)
                .retryBlockedAfter(Duration.ofMillis(10))
                .start());

        eventually(() -> assertThat(broker.batches).hasSizeGreaterThan(2));
        assertThat(broker.batches).startsWith(6, 1, 1);
    }
}
