package dev.semel.jdbc;

import static java.util.concurrent.TimeUnit.SECONDS;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.BatchWork;
import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.Outcome;
import dev.semel.RefusedException;
import dev.semel.Semel;
import dev.semel.TransactionalOperation;
import dev.semel.jdbc.internal.sql.Sql;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import javax.sql.DataSource;

/** An application whose one effect is a row in a table without a unique key, so that an effect made twice shows. */
public final class Ledger implements AutoCloseable {
    public static final class Declined extends Exception {
        public Declined(String message) {
            super(message);
        }
    }

    public record Node(JdbcStore store, Semel semel, TransactionalOperation<String> post) {
        public TransactionalOperation.Builder<String> define() {
            return semel.transactional("post", Codec.string());
        }

        /** A batch of an operation without results, as an inbox has. */
        public List<Outcome<Void>> note(List<String> keys, BatchWork<String, Void, Exception> work) throws Exception {
            return semel.transactional("note", Codec.none()).build().runBatch(keys, Call::of, work);
        }

        public Outcome<String> post(String key) {
            return post.tryRun(Call.of(key), connection -> write(connection, key));
        }

        public Outcome<String> post(Connection transaction, String key) {
            return post.tryRun(transaction, Call.of(key), connection -> write(connection, key));
        }

        public List<Outcome<String>> postAll(List<String> keys) throws SQLException {
            return post.runBatch(keys, Call::of, Ledger::writeAll);
        }

        public List<Outcome<String>> postAll(Connection transaction, List<String> keys) throws SQLException {
            return post.runBatch(transaction, keys, Call::of, Ledger::writeAll);
        }
    }

    public interface Racer<T> {
        T run(int index) throws Exception;
    }

    /** Makes work wait in its transaction until the test lets it go. */
    public static final class Gate {
        private final CompletableFuture<Boolean> reached = new CompletableFuture<>();
        private final CompletableFuture<Boolean> opened = new CompletableFuture<>();

        public void pass() throws Exception {
            reached.complete(true);
            result(opened);
        }

        public void awaitArrival() throws Exception {
            result(reached);
        }

        public void open() {
            opened.complete(true);
        }
    }

    public final Sandbox sandbox;
    private final Consumer<HikariConfig> settings;
    private final Connection auditor;
    private final AtomicInteger keys = new AtomicInteger();
    private final ExecutorService threads = Executors.newCachedThreadPool();

    public Ledger(Sandbox sandbox) throws SQLException {
        this(sandbox, config -> {});
    }

    public Ledger(Sandbox sandbox, Consumer<HikariConfig> settings) throws SQLException {
        this.sandbox = sandbox;
        this.settings = settings;
        auditor = sandbox.connect();
        Sql.execute(auditor, "CREATE TABLE ledger (entry VARCHAR(300) NOT NULL)");
    }

    public HikariDataSource pool(int size) {
        return sandbox.pool(size, settings);
    }

    public Node node(int connections) {
        return node(pool(connections), Sandbox.LONG_TIMEOUT);
    }

    public Node node(DataSource dataSource, Duration timeout) {
        return node(sandbox.own(sandbox.builder(dataSource).timeout(timeout).build()));
    }

    public Node node(JdbcStore store) {
        Semel semel = sandbox.own(Semel.builder(store)
                .storeTimeout(Sandbox.LONG_TIMEOUT)
                .sweepInterval(Duration.ofDays(1))
                .build());
        return new Node(
                store, semel, semel.transactional("post", Codec.string()).build());
    }

    public static String write(Connection connection, String key) throws SQLException {
        Sql.update(connection, "INSERT INTO ledger (entry) VALUES (?)", key);
        return receipt(key);
    }

    public static List<String> writeAll(Connection connection, List<String> keys) throws SQLException {
        String rows = ", (?)".repeat(keys.size()).substring(1);
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO ledger (entry) VALUES" + rows)) {
            Sql.bind(insert, keys.toArray()).executeUpdate();
        }
        return keys.stream().map(Ledger::receipt).toList();
    }

    public static List<Void> noteAll(Connection connection, List<String> keys) throws SQLException {
        writeAll(connection, keys);
        return List.of();
    }

    public static String receipt(String key) {
        return "receipt " + key;
    }

    /** The committed entries that start with this. */
    public synchronized List<String> entries(String start) throws SQLException {
        return Sql.query(auditor, "SELECT entry FROM ledger WHERE entry LIKE ?", row -> row.getString(1), start + "%");
    }

    /** Not random, so that which keys share a lock slot is the same in every run. */
    public String newKey() {
        return "key-%03d".formatted(keys.incrementAndGet());
    }

    public static List<String> keys(String stem, int from, int to) {
        return IntStream.range(from, to).mapToObj(i -> stem + "/" + i).toList();
    }

    public static Outcome<String> ran(String key) {
        return new Outcome.Completed<>(receipt(key), false);
    }

    public static Outcome<String> replayed(String key) {
        return new Outcome.Completed<>(receipt(key), true);
    }

    public static boolean isInProgress(Outcome<?> outcome) {
        return outcome instanceof Outcome.Refused<?> refused && refused.reason() == RefusedException.Reason.IN_PROGRESS;
    }

    public <T> Future<T> inBackground(Callable<T> task) {
        return threads.submit(task);
    }

    /** Starts the racers at one moment, and returns their results in order. */
    public <T> List<T> race(int racers, Racer<T> racer) throws Exception {
        CyclicBarrier start = new CyclicBarrier(racers);
        List<Future<T>> results = IntStream.range(0, racers)
                .mapToObj(index -> inBackground(() -> {
                    start.await();
                    return racer.run(index);
                }))
                .toList();
        List<T> values = new ArrayList<>();
        for (Future<T> result : results) {
            values.add(result(result));
        }
        return values;
    }

    public static <T> T result(Future<T> future) throws Exception {
        return future.get(120, SECONDS);
    }

    @Override
    public void close() {
        threads.shutdownNow();
        sandbox.close();
    }
}
