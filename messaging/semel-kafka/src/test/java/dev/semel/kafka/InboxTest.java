package dev.semel.kafka;

import static dev.semel.Verdict.Kind.DUPLICATE;
import static dev.semel.Verdict.Kind.FAILED;
import static dev.semel.Verdict.Kind.HANDLED;
import static dev.semel.Verdict.Kind.KEY_REUSED;
import static dev.semel.Verdict.Kind.NOT_TRIED;
import static dev.semel.Verdict.Kind.WAIT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.semel.Delivery;
import dev.semel.Doubt;
import dev.semel.Inbox;
import dev.semel.TransactionBoundary;
import dev.semel.Verdict;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The inbox on real databases, with no broker. A message's first letter is its partition. */
class InboxTest {
    private static Delivery<String> delivery(String id) {
        return Delivery.of(id, id).partition(id.charAt(0));
    }

    private static List<Verdict.Kind> offer(Inbox<String> inbox, String... ids) {
        return kinds(inbox.receive(Stream.of(ids).map(InboxTest::delivery).toList()));
    }

    private static List<Verdict.Kind> kinds(List<Verdict> verdicts) {
        return verdicts.stream().map(Verdict::kind).toList();
    }

    private static Inbox<String> inbox(Service service, Inbox.Handler<String> then) {
        return Inbox.builder(service.semel, "billing").handleEach((connection, message) -> {
            Service.write(connection, message);
            then.handle(connection, message);
        });
    }

    private static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"POSTGRESQL", "MYSQL", "MARIADB", "SQLITE"})
    void aFailingMessageIsIsolatedWithItsOutboxMessagesAndHoldsBackOnlyItsPartition(String database) throws Exception {
        try (Service service = Service.on(database)) {
            Outbox outbox = service.outbox();
            AtomicBoolean broken = new AtomicBoolean(true);
            Inbox<String> inbox = inbox(service, (connection, message) -> {
                outbox.add(connection, OutboxMessage.of("next", null, message));
                if (message.equals("a2") && broken.get()) {
                    execute(connection, "INSERT INTO no_such_table VALUES (1)");
                }
            });

            assertThat(offer(inbox, "a1", "b1", "a2", "b1", "a3", "b2"))
                    .containsExactly(HANDLED, HANDLED, FAILED, DUPLICATE, NOT_TRIED, HANDLED);
            assertThat(service.effects()).containsExactly("a1", "b1", "b2");
            assertThat(outbox.backlog().messages()).isEqualTo(3);

            broken.set(false);
            assertThat(offer(inbox, "a1", "a2", "a3")).containsExactly(DUPLICATE, HANDLED, HANDLED);
            assertThat(service.effects()).containsExactly("a1", "b1", "b2", "a2", "a3");
        }
    }

    @Test
    void aBoundaryThatSkipsItsWorkOrHidesItsFailureAcknowledgesNothing() {
        try (Service service = Service.on("POSTGRESQL")) {
            Inbox.Handler<String> failing = (connection, message) -> {
                throw new IOException("no");
            };
            TransactionBoundary hiding = work -> {
                try (Connection connection = service.store.dataSource().getConnection()) {
                    connection.setAutoCommit(false);
                    assertThatRuntimeException().isThrownBy(() -> work.accept(connection));
                    connection.rollback();
                }
            };
            Inbox.Builder builder = Inbox.builder(service.semel, "billing");

            assertThat(offer(builder.transactions(work -> {}).handleEach(failing), "a1"))
                    .containsExactly(WAIT);
            assertThat(offer(builder.transactions(hiding).handleEach(failing), "a1"))
                    .containsExactly(FAILED);
        }
    }

    @Test
    void aPollIsOneCallOfABatchHandlerWithEachNewIdOnce() {
        try (Service service = Service.on("POSTGRESQL")) {
            List<List<String>> calls = new ArrayList<>();
            Inbox<String> inbox =
                    Inbox.builder(service.semel, "billing").handleBatch((connection, batch) -> calls.add(batch));
            offer(inbox, "a1");

            assertThat(offer(inbox, "a1", "a2", "b1", "a2")).containsExactly(DUPLICATE, HANDLED, HANDLED, DUPLICATE);
            assertThat(offer(
                            inbox,
                            IntStream.range(0, 1_500).mapToObj(n -> "c" + n).toArray(String[]::new)))
                    .containsOnly(HANDLED);
            assertThat(calls).extracting(List::size).containsExactly(1, 2, 1_000, 500);
            assertThat(inbox.retention()).hasDays(14);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"POSTGRESQL", "MYSQL"})
    void aCopyOfAMessageThatAnotherNodeHoldsWaitsAndNothingOvertakesIt(String database) throws Exception {
        try (Service service = Service.on(database);
                Service other = new Service(service.url)) {
            CountDownLatch holding = new CountDownLatch(1);
            CountDownLatch release = new CountDownLatch(1);
            Inbox<String> slow = inbox(other, (connection, message) -> {
                holding.countDown();
                release.await();
                throw new IllegalStateException("rolled back");
            });
            CompletableFuture<?> first =
                    CompletableFuture.runAsync(() -> offer(slow, "a2"), task -> new Thread(task).start());
            holding.await();
            Inbox<String> inbox = inbox(service, (connection, message) -> {});

            List<Verdict.Kind> meanwhile = offer(inbox, "a1", "a2", "a3", "b1");
            release.countDown();
            first.get();

            assertThat(meanwhile).containsExactly(HANDLED, WAIT, NOT_TRIED, HANDLED);
            assertThat(offer(inbox, "a2", "a3")).containsExactly(HANDLED, HANDLED);
            assertThat(service.effects()).containsExactly("a1", "b1", "a2", "a3");
        }
    }

    @Test
    void anotherContentUnderAHandledIdIsAReusedKeyUnlessContentIsIgnored() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Inbox<String> strict = inbox(service, (connection, message) -> {});
            Inbox<String> lenient =
                    Inbox.builder(service.semel, "billing").ignoreContent().handleEach(Service::write);
            List<Delivery<String>> poll = List.of(
                    delivery("a1").content(new byte[] {1}), delivery("a1").content(new byte[] {2}), delivery("a2"));

            assertThat(kinds(strict.receive(poll))).containsExactly(HANDLED, WAIT, NOT_TRIED);
            assertThat(kinds(strict.receive(poll))).containsExactly(DUPLICATE, KEY_REUSED, NOT_TRIED);
            assertThat(service.effects()).containsExactly("a1");
            assertThat(kinds(lenient.receive(poll))).containsExactly(DUPLICATE, DUPLICATE, HANDLED);
        }
    }

    @Test
    void aMessageIsBlamedForAConstraintAtCommitButNotForTheDatabasesTroubles() {
        try (Service service = Service.on("POSTGRESQL")) {
            service.execute("CREATE TABLE seats (n int UNIQUE DEFERRABLE INITIALLY DEFERRED)");
            Inbox<String> inbox = inbox(service, (connection, message) -> {
                try {
                    execute(
                            connection,
                            switch (message) {
                                case "deferred" -> "INSERT INTO seats VALUES (1), (1)";
                                case "quiet" -> "SELECT 1 / 0";
                                case "full" -> "DO $$ BEGIN RAISE disk_full; END $$";
                                case "cut" -> "SELECT pg_terminate_backend(pg_backend_pid())";
                                default -> "SELECT 1";
                            });
                } catch (SQLException e) {
                    if (!message.equals("quiet")) {
                        throw new IllegalStateException("no", message.equals("cut") ? null : e);
                    }
                }
            });

            assertThat(offer(inbox, "a", "deferred", "quiet", "b")).containsExactly(HANDLED, FAILED, FAILED, HANDLED);
            assertThat(offer(inbox, "full")).containsExactly(WAIT);
            assertThat(offer(inbox, "cut")).containsExactly(WAIT);
        }
    }

    @Test
    void whenTimeIsUpAtLeastOneMessageHasBeenDecided() {
        try (Service service = Service.on("SQLITE")) {
            Inbox<String> leased = Inbox.builder(service.semel, "mail").handleLeased((attempt, message) -> {});
            Inbox<String> failing = inbox(service, (connection, message) -> {
                throw new IllegalStateException("no");
            });
            List<Delivery<String>> poll = List.of(delivery("a"), delivery("b"), delivery("c"));

            assertThat(kinds(leased.receive(poll, () -> true))).containsExactly(HANDLED, NOT_TRIED, NOT_TRIED);
            assertThat(kinds(failing.receive(poll, () -> true))).containsExactly(FAILED, NOT_TRIED, NOT_TRIED);
        }
    }

    @Test
    void aLeasedHandlerFollowsItsOperationsSettings() {
        try (Service service = Service.on("SQLITE")) {
            Set<String> tried = new HashSet<>();
            Inbox<String> inbox = Inbox.builder(service.semel, "mail")
                    .handleLeased(
                            operation -> operation
                                    .whenInDoubt(Doubt.rerun())
                                    .harmless(IOException.class)
                                    .rejects(IllegalArgumentException.class, IllegalArgumentException::new),
                            (attempt, message) -> {
                                if (tried.add(message)) {
                                    throw switch (message) {
                                        case "harmless" -> new IOException();
                                        case "rejected" -> new IllegalArgumentException();
                                        default -> new IllegalStateException();
                                    };
                                }
                            });

            assertThat(offer(inbox, "harmless", "rejected", "doubtful")).containsExactly(FAILED, HANDLED, WAIT);
            assertThat(offer(inbox, "harmless", "rejected", "doubtful")).containsExactly(HANDLED, DUPLICATE, HANDLED);
        }
    }

    @Test
    void randomPollsWithCopiesAndFailuresApplyEachMessageOnceAndInOrder() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Random random = new Random(11);
            Inbox<String> inbox = inbox(service, (connection, message) -> {
                if (random.nextInt(12) == 0) {
                    throw new IOException("by chance");
                }
            });
            List<String> sent = IntStream.range(0, 150)
                    .mapToObj(n -> (char) ('a' + random.nextInt(3)) + "" + n)
                    .toList();
            List<String> pending = new ArrayList<>();
            for (int n = 0; n < sent.size(); n++) {
                pending.addAll(List.of(sent.get(n), sent.get(random.nextInt(n + 1))));
            }

            while (!pending.isEmpty()) {
                List<String> poll = pending.subList(0, Math.min(pending.size(), 1 + random.nextInt(40)));
                List<Verdict> verdicts =
                        inbox.receive(poll.stream().map(InboxTest::delivery).toList());
                for (int i = verdicts.size() - 1; i >= 0; i--) {
                    if (verdicts.get(i).isDone()) {
                        poll.remove(i);
                    }
                }
            }

            var byPartition = Collectors.groupingBy((String id) -> id.charAt(0));
            assertThat(service.effects().stream().collect(byPartition))
                    .isEqualTo(sent.stream().collect(byPartition));
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 37})
    void whenTimeIsUpAFailingMessageIsMetTwiceAtMostAndStillComesToStandAlone(int poison) throws Exception {
        try (Service service = Service.on("SQLITE")) {
            AtomicInteger failures = new AtomicInteger();
            Inbox<String> inbox = inbox(service, (connection, message) -> {
                if (message.equals("a" + poison)) {
                    throw new IOException("slow failure " + failures.incrementAndGet());
                }
            });
            List<Delivery<String>> poll =
                    IntStream.range(0, 100).mapToObj(n -> delivery("a" + n)).toList();

            List<Verdict> verdicts = List.of();
            for (int round = 0; round < 10 && !kinds(verdicts).contains(FAILED); round++) {
                poll = poll.subList(
                        (int) verdicts.stream().filter(Verdict::isDone).count(), poll.size());
                verdicts = inbox.receive(poll, () -> true);
                assertThat(failures.getAndSet(0)).isLessThanOrEqualTo(2);
            }

            assertThat(kinds(verdicts)).contains(FAILED);
            assertThat(service.effects()).hasSize(poison);
        }
    }

    @Test
    void aFrameworksVetoOfTheCommitIsTheMessagesFaultAndAPoolsTimeOutIsNot() {
        try (Service service = Service.on("POSTGRESQL")) {
            Set<String> written = new HashSet<>();
            Inbox<String> inbox = Inbox.builder(service.semel, "billing")
                    .transactions(work -> {
                        written.clear();
                        try (Connection connection = service.pool.getConnection()) {
                            connection.setAutoCommit(false);
                            work.accept(connection);
                            if (written.contains("vetoed")) {
                                throw new IllegalStateException("refused before the commit");
                            }
                            connection.commit();
                        }
                    })
                    .handleEach((connection, message) -> {
                        if (message.equals("starved")) {
                            throw new SQLTransientConnectionException("no connection is free");
                        }
                        written.add(message);
                    });

            assertThat(offer(inbox, "a", "vetoed", "b")).containsExactly(HANDLED, FAILED, HANDLED);
            assertThat(offer(inbox, "starved")).containsExactly(WAIT);
        }
    }

    @Test
    void aMessageWhoseRejectionHasSinceBeenRenamedIsADuplicate() {
        try (Service service = Service.on("SQLITE")) {
            Inbox<String> before = Inbox.builder(service.semel, "billing")
                    .handleLeased(
                            operation -> operation.rejects(IOException.class, IOException::new), (attempt, id) -> {
                                throw new IOException("declined");
                            });
            List<String> handled = new ArrayList<>();
            Inbox<String> after = Inbox.builder(service.semel, "billing")
                    .handleLeased(
                            operation -> operation.rejects(SQLException.class, SQLException::new),
                            (attempt, id) -> handled.add(id));
            assertThat(offer(before, "a1")).containsExactly(HANDLED);

            assertThat(offer(after, "a1", "a2")).containsExactly(DUPLICATE, HANDLED);
            assertThat(offer(inbox(service, (connection, id) -> {}), "a1", "a3"))
                    .containsExactly(DUPLICATE, HANDLED);
            assertThat(handled).containsExactly("a2");
        }
    }
}
