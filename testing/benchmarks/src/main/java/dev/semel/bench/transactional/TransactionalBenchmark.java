package dev.semel.bench.transactional;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.TransactionalOperation;
import dev.semel.bench.Benchmark;
import dev.semel.bench.Callers;
import dev.semel.bench.Comparisons;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import dev.semel.bench.peers.Camel;
import dev.semel.bench.peers.SpringIntegration;
import dev.semel.jdbc.Dialect;
import dev.semel.jdbc.JdbcStore;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.function.Function;

/** One business insert and its stored result in one transaction, always under a new key. */
public final class TransactionalBenchmark implements Benchmark {

    /** Many short turns, so that all contenders are equally affected when the machine's speed drifts. */
    private static final Option TURN_MILLIS = new Option("turn-millis", 250, 10, 600_000);

    private static final Option ROUNDS = new Option("rounds", 31, 1, 1_000);

    /** Java compiles a method fully only after some 15,000 calls, and most of a guard's run once an operation. */
    private static final Option WARM_UP = new Option("warm-up-rounds", 36, 0, 1_000);

    private static final Option THREADS = new Option("threads", 16, 1, 256);
    private static final Option CONNECTIONS = new Option("connections", 16, 2, 256);

    private static final String OWN = "Semel";
    private static final String JOINED = "Semel, joined";
    private static final String UNPROTECTED = "unprotected";
    private static final String RUNNING = "running";
    private static final byte[] REQUEST = Workload.RESULT.getBytes(UTF_8);

    @Override
    public String name() {
        return "transactional";
    }

    @Override
    public String description() {
        return "a business insert and its stored result, against Spring Integration, Camel and no protection";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, ROUNDS, TURN_MILLIS, Workload.STORED, THREADS, CONNECTIONS, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        int warmUp = (int) WARM_UP.in(settings);
        int rounds = (int) ROUNDS.in(settings);
        Duration turn = Duration.ofMillis(TURN_MILLIS.in(settings));
        Contest contest = settings.contest(warmUp, rounds, turn);
        Comparisons comparisons = new Comparisons();
        Contest second = settings.contest(warmUp / 4, rounds, turn);
        SqlServer.each(
                settings, server -> compare(server, settings, server.isPostgresql() ? contest : second, comparisons));
        Report report = comparisons.report();
        report.note(THREADS.in(settings) + " threads on " + CONNECTIONS.in(settings)
                + " connections at READ COMMITTED. Camel stores no result.");
        report.note(contest.method() + " MySQL comes second, and has a quarter of the warm-up.");
        return report;
    }

    private static void compare(SqlServer server, Settings settings, Contest contest, Comparisons comparisons)
            throws Exception {
        int threads = (int) THREADS.in(settings);
        long stored = Workload.STORED.in(settings);
        try (TransactionalContenders contenders =
                new TransactionalContenders(server, (int) CONNECTIONS.in(settings), stored)) {
            addSemel(contenders, threads);
            addSpringIntegration(
                    contenders,
                    threads,
                    SpringIntegration.on(server, contenders.pool(), "INT_", stored, Workload.RESULT));
            addCamel(contenders, threads, Camel.on(server, contenders.pool(), stored));
            contenders.addContender(
                    UNPROTECTED,
                    null,
                    orders -> callers(
                            threads, key -> contenders.inTransaction(connection -> orders.insert(connection, key))));
            if (server.isPostgresql()) {
                addBare(server, contenders, threads);
            }

            Function<String, ContenderResult> result = contenders.run(contest);
            for (String subject : List.of(OWN, JOINED)) {
                for (String baseline : List.of(SpringIntegration.NAME, Camel.NAME, UNPROTECTED)) {
                    comparisons.add(server.name(), result.apply(subject), result.apply(baseline));
                }
            }
            if (server.isPostgresql()) {
                comparisons.add(server.name(), result.apply(BareGuard.NAME), result.apply(SpringIntegration.NAME));
            }
        }
    }

    private static void addSemel(TransactionalContenders contenders, int threads) throws SQLException {
        TransactionalOperation<String> own = filledOperation(contenders, "own_");
        contenders.addContender(
                OWN,
                "own_records",
                orders -> callers(threads, key -> own.run(call(key), connection -> place(orders, connection, key))));
        TransactionalOperation<String> joined = filledOperation(contenders, "joined_");
        contenders.addContender(
                JOINED,
                "joined_records",
                orders -> callers(
                        threads,
                        key -> contenders.inTransaction(
                                connection -> joined.run(connection, call(key), same -> place(orders, same, key)))));
    }

    private static TransactionalOperation<String> filledOperation(TransactionalContenders contenders, String prefix)
            throws SQLException {
        TransactionalOperation<String> operation = contenders
                .semel(prefix)
                .transactional("place-order", Codec.string())
                .build();
        contenders.fill(
                prefix + "records",
                keys -> operation.runBatch(
                        keys,
                        TransactionalBenchmark::call,
                        (connection, fresh) -> Collections.nCopies(fresh.size(), Workload.RESULT)));
        return operation;
    }

    private static void addSpringIntegration(TransactionalContenders contenders, int threads, SpringIntegration spring)
            throws SQLException {
        contenders.addContender(
                SpringIntegration.NAME,
                spring.table(),
                orders -> callers(
                        threads,
                        key -> contenders.inSpringTransaction(connection -> {
                            if (spring.store().putIfAbsent(key, RUNNING) == null
                                    && !spring.store().replace(key, RUNNING, place(orders, connection, key))) {
                                throw new IllegalStateException("Spring Integration did not store a result.");
                            }
                        })));
    }

    private static void addCamel(TransactionalContenders contenders, int threads, Camel camel) throws SQLException {
        contenders.addContender(
                Camel.NAME,
                camel.table(),
                orders -> callers(
                        threads,
                        key -> contenders.inSpringTransaction(connection -> {
                            if (camel.repository().add(key)) {
                                orders.insert(connection, key);
                            }
                        })));
    }

    private static void addBare(SqlServer server, TransactionalContenders contenders, int threads) throws SQLException {
        server.execute(JdbcStore.schema(Dialect.POSTGRESQL, "bare_"));
        BareGuard bare = new BareGuard("bare_records");
        contenders.fill(bare.table(), keys -> contenders.inTransaction(connection -> bare.store(connection, keys)));
        contenders.addContender(
                BareGuard.NAME,
                bare.table(),
                orders -> callers(
                        threads,
                        key -> contenders.inTransaction(
                                connection -> bare.run(connection, key, same -> orders.insert(same, key)))));
    }

    private static Callers callers(int threads, TransactionalContenders.Action<String> withKey) {
        return new Callers(threads, () -> withKey.on(Workload.randomKey()));
    }

    private static Call call(String key) {
        return Call.of(key).payload(REQUEST);
    }

    private static String place(Orders orders, Connection connection, String key) throws SQLException {
        orders.insert(connection, key);
        return Workload.RESULT;
    }
}
