package dev.semel.jdbc.internal.dialect.sqlite;

import static dev.semel.jdbc.Writes.LONG;
import static dev.semel.jdbc.Writes.bytes;
import static dev.semel.jdbc.Writes.claim;
import static dev.semel.jdbc.Writes.claimed;
import static dev.semel.jdbc.Writes.completed;
import static dev.semel.jdbc.Writes.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Operation;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Sandbox;
import dev.semel.jdbc.Writes;
import dev.semel.jdbc.internal.batch.RequestBatch;
import dev.semel.jdbc.internal.batch.StoreRequest;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.store.StoreException;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.sqlite.BusyHandler;

class SqliteFileTest {
    @TempDir
    Path directory;

    private Path file;

    @BeforeEach
    void nameFile() {
        file = directory.resolve("semel.db");
    }

    /** Once told to, pays the keys from 0 up to a limit on 16 threads, and says what it ran and what it was told. */
    static final class Payer {
        private Payer() {}

        public static void main(String[] arguments) throws Exception {
            int limit = Integer.parseInt(arguments[1]);
            try (JdbcStore store = JdbcStore.sqlite(Path.of(arguments[0]));
                    Semel semel = Semel.builder(store)
                            .storeTimeout(Sandbox.LONG_TIMEOUT)
                            .build()) {
                Operation<String> pay = pay(semel);
                System.out.println("ready");
                System.in.read();
                AtomicInteger next = new AtomicInteger();
                List<Thread> threads = Stream.generate(() -> new Thread(() -> payUpTo(limit, next, pay)))
                        .limit(16)
                        .toList();
                threads.forEach(Thread::start);
                for (Thread thread : threads) {
                    thread.join();
                }
            }
        }

        private static void payUpTo(int limit, AtomicInteger next, Operation<String> pay) {
            for (int i = next.getAndIncrement(); i < limit; i = next.getAndIncrement()) {
                String key = Integer.toString(i);
                Outcome<String> outcome = pay.tryRun(Call.of(key), attempt -> {
                    System.out.println("ran " + key + " .");
                    return "receipt " + key;
                });
                if (outcome instanceof Outcome.Completed) {
                    System.out.println("acknowledged " + key + " .");
                }
            }
        }
    }

    private static Operation<String> pay(Semel semel) {
        return semel.operation("pay", Codec.string()).build();
    }

    private static List<String> keys(Child child, String verb) {
        return child.lines().stream()
                .filter(line -> line.startsWith(verb + " ") && line.endsWith(" ."))
                .map(line -> line.split(" ", -1)[1])
                .toList();
    }

    @Test
    void everyAcknowledgedWriteSurvivesAKill() {
        List<String> acknowledged;
        List<String> ran;
        try (Child child = ChildJvm.of(Payer.class).start(file.toString(), "1000000")) {
            child.send("go");
            child.awaitLine("500 acknowledgements", line -> line.matches("acknowledged ([5-9]\\d\\d|\\d{4,}) \\."));
            child.kill();
            acknowledged = keys(child, "acknowledged");
            ran = keys(child, "ran");
        }

        try (JdbcStore store = JdbcStore.sqlite(file);
                Semel semel = Semel.builder(store).build()) {
            Operation<String> pay = pay(semel);
            assertThat(acknowledged)
                    .hasSizeGreaterThan(400)
                    .allSatisfy(
                            key -> assertThat(pay.status(Call.of(key)).result()).contains("receipt " + key));
            AtomicInteger reruns = new AtomicInteger();
            ran.forEach(key -> pay.tryRun(Call.of(key), attempt -> "rerun " + reruns.incrementAndGet()));
            assertThat(reruns).hasValue(0);
        }
    }

    @Test
    void twoProcessesCreateOneFileAndRunEachKeyOnceBetweenThem() {
        try (Child one = ChildJvm.of(Payer.class).start(file.toString(), "1000");
                Child two = ChildJvm.of(Payer.class).start(file.toString(), "1000")) {
            List<Child> both = List.of(one, two);
            both.forEach(child -> child.awaitLine("ready"));

            both.forEach(child -> child.send("go"));

            assertThat(both).allSatisfy(child -> assertThat(child.awaitExit()).isZero());
            assertThat(both.stream().flatMap(child -> keys(child, "ran").stream()))
                    .containsExactlyInAnyOrderElementsOf(
                            IntStream.range(0, 1000).mapToObj(Integer::toString).toList());
        }
    }

    @Test
    void theFileHasAWriteAheadLogAndIsSyncedAtEveryCommit() throws SQLException {
        try (JdbcStore store = JdbcStore.sqlite(file);
                Session session = Session.open(
                        store.dataSource(),
                        new SqliteDialect(),
                        LONG,
                        new SqliteProtocol(Sandbox.tablesOf(store), null)::prepare)) {
            String show = "SELECT journal_mode || ' ' || synchronous FROM pragma_journal_mode, pragma_synchronous";

            assertThat(Sql.query(session.connection(), show, row -> row.getString(1)))
                    .containsExactly("wal 2");
        }
    }

    @Test
    void readsGoOnWhileAWriteWaitsForAnotherWriter() throws SQLException {
        try (JdbcStore store = JdbcStore.sqlite(file);
                Connection other = store.dataSource().getConnection()) {
            Write first = claimed(store, "first");
            Sql.execute(other, "BEGIN IMMEDIATE");

            var waiting = store.claim(claim("second")).toCompletableFuture();

            assertThat(get(store.read(first.id()))).isPresent();
            assertThat(get(store.listUnfinished(null, 10)).items()).hasSize(1);
            Writes.eventually().during(Duration.ofMillis(200)).until(() -> !waiting.isDone());
            Sql.execute(other, "ROLLBACK");
            assertThat(get(waiting)).isEmpty();
        }
    }

    @Test
    void theLogStaysShortWhileRecordsAreWrittenAndReplayed() throws IOException {
        try (JdbcStore store = JdbcStore.sqlite(file)) {
            for (int i = 0; i < 120; i++) {
                Write done = completed(store, "key" + i, LONG, bytes(1 << 20));
                assertThat(get(store.claim(claim("key" + i)))).isPresent();
                assertThat(get(store.read(done.id()))).isPresent();
            }

            assertThat(Files.size(directory.resolve("semel.db-wal"))).isLessThan(97 << 20);
        }
    }

    @Test
    void aClaimThatLosesNeedsNoWriteLock() throws SQLException {
        try (JdbcStore store = JdbcStore.sqlite(file);
                Connection other = store.dataSource().getConnection()) {
            Write done = completed(store, "done", LONG, bytes(10));
            Sql.execute(other, "BEGIN IMMEDIATE");

            assertThat(get(store.claim(claim("done"))).orElseThrow().stamp()).isEqualTo(done.stamp());
        }
    }

    @Test
    void aClaimSeesAtOnceThatAnotherConnectionDeletedItsRecord() throws SQLException {
        try (JdbcStore store = JdbcStore.sqlite(file);
                Connection other = store.dataSource().getConnection()) {
            completed(store, "done", LONG, bytes(10));
            assertThat(get(store.claim(claim("done")))).isPresent();

            Sql.execute(other, "DELETE FROM semel_records");

            assertThat(get(store.claim(claim("done")))).isEmpty();
        }
    }

    @Test
    void aClaimLosesToARecordThatWasCommittedAfterItLooked() throws SQLException {
        try (JdbcStore store = JdbcStore.sqlite(file);
                Connection connection = store.dataSource().getConnection()) {
            SqliteProtocol protocol = new SqliteProtocol(Sandbox.tablesOf(store), null);
            protocol.prepare(connection);
            Write rival = claim("key");
            RequestBatch batch = new RequestBatch(true);
            batch.offer(new StoreRequest.Claim(claim("key")));
            try (Connection other = store.dataSource().getConnection()) {
                Sql.execute(other, "BEGIN IMMEDIATE");
                Sql.update(
                        other,
                        "INSERT INTO semel_records VALUES (?, ?, FALSE, 0, 0, X'', X'')",
                        rival.id().bytes(),
                        rival.stamp());
                commitOnceWaitedFor(other, connection);

                RequestBatch.Result result = protocol.apply(connection, batch);

                assertThat(result.written()).isEmpty();
                assertThat(result.found().values())
                        .extracting(StoredRecord::stamp)
                        .containsExactly(rival.stamp());
            }
        }
    }

    private static void commitOnceWaitedFor(Connection holder, Connection waiter) throws SQLException {
        BusyHandler.setHandler(waiter, new BusyHandler() {
            @Override
            protected int callback(int tries) throws SQLException {
                Sql.execute(holder, "COMMIT");
                return 1;
            }
        });
    }

    @ParameterizedTest
    @ValueSource(strings = {"two words.db", "what?mode=memory", ":memory:", "100%25 #1.db"})
    void anOddFileNameIsOnlyAName(String name) throws IOException {
        try (JdbcStore store = JdbcStore.sqlite(directory.resolve(name))) {
            completed(store, "key", LONG, bytes(1));
        }

        try (Stream<Path> files = Files.list(directory)) {
            assertThat(files).contains(directory.resolve(name));
        }
    }

    @Test
    void aFileThatIsNotADatabaseIsRefusedAndLeftAlone() throws IOException {
        String text = "Dear diary, this is not a database.\n".repeat(200);
        Files.writeString(file, text);

        assertRefused(file, "not a database");
        assertThat(file).hasContent(text);
    }

    @Test
    void aFileThatWasCutShortIsRefused() throws IOException {
        JdbcStore.sqlite(file).close();
        Files.write(file, Arrays.copyOf(Files.readAllBytes(file), 5000));

        assertRefused(file, "malformed");
    }

    @Test
    void aPathThatCannotBeAFileIsRefused() {
        assertRefused(directory, "it is a directory");
        assertRefused(directory.resolve("missing/semel.db"), "there is no directory");
    }

    private static void assertRefused(Path path, String reason) {
        assertThatThrownBy(() -> JdbcStore.sqlite(path))
                .isInstanceOf(StoreException.class)
                .hasMessageContainingAll(path.toString(), reason)
                .hasMessageNotContaining("\n");
    }
}
