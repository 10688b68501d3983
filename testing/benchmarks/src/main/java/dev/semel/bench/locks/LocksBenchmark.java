package dev.semel.bench.locks;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Callers;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.bench.redis.RedisServer;
import dev.semel.jdbc.JdbcStore;
import dev.semel.redis.RedisStore;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import org.springframework.integration.redis.util.RedisLockRegistry.RedisLockType;

/** Taking and releasing a named lock, beside Spring Integration's lock registries. */
public final class LocksBenchmark implements Benchmark {

    private static final Option WARM_UP = new Option("warm-up-rounds", 8, 0, 1_000);
    private static final Option ROUNDS = new Option("rounds", 7, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 250, 10, 600_000);
    private static final int CALLERS = 16;

    /** The default pause of the peer between two tries. */
    private static final Duration USUAL_PAUSE = Duration.ofMillis(100);

    /** As short as Semel's first pause. */
    private static final Duration SHORT_PAUSE = Duration.ofMillis(1);

    /** Long enough for two holders at once to be noticed. */
    private static final Duration WORK = Duration.ofNanos(50_000);

    /** A library, on two nodes. Only the contended row uses the second. */
    private record Library(String name, List<Node> nodes) {
        Library(String name, Supplier<Node> start) {
            this(name, List.of(start.get(), start.get()));
        }
    }

    @Override
    public String name() {
        return "locks";
    }

    @Override
    public String description() {
        return "named locks against Spring Integration's registries, on PostgreSQL and Redis";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, ROUNDS, TURN_MILLIS, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Contest contest = settings.contest(
                WARM_UP.in(settings), ROUNDS.in(settings), Duration.ofMillis(TURN_MILLIS.in(settings)));
        Comparisons comparisons = new Comparisons();
        if (settings.includesServer("PostgreSQL")) {
            try (SqlServer server = SqlServer.postgresql(settings)) {
                server.execute(Node.PEER_TABLE);
                List<Library> libraries = List.of(
                        new Library("Semel", () -> Node.semel(JdbcStore.create(server.pool(CALLERS)))),
                        new Library("JdbcLockRegistry", () -> Node.jdbcRegistry(server.pool(CALLERS), USUAL_PAUSE)),
                        new Library(
                                "JdbcLockRegistry, 1 ms pauses",
                                () -> Node.jdbcRegistry(server.pool(CALLERS), SHORT_PAUSE)));
                compare(server.name(), libraries, contest, comparisons);
            }
        }
        if (settings.includesServer("Redis")) {
            try (RedisServer server = new RedisServer("always", settings)) {
                String url = server.url();
                List<Library> libraries = List.of(
                        new Library("Semel", () -> Node.semel(RedisStore.create(url))),
                        new Library("RedisLockRegistry, spin", () -> Node.redisRegistry(url, RedisLockType.SPIN_LOCK)),
                        new Library(
                                "RedisLockRegistry, pub-sub",
                                () -> Node.redisRegistry(url, RedisLockType.PUB_SUB_LOCK)));
                compare("Redis", libraries, contest, comparisons);
            }
        }
        Report report = comparisons.report();
        report.note(contest.method());
        report.note("The peers give no fencing token. Each row has the faster of the peer's two set-ups.");
        return report;
    }

    private static void compare(String server, List<Library> libraries, Contest contest, Comparisons comparisons)
            throws Exception {
        try {
            addRow(
                    server + ", 16 callers, a name each",
                    contest.run(libraries.stream()
                            .map(library -> uncontended(library, CALLERS))
                            .toList()),
                    comparisons);
            addRow(
                    server + ", 1 caller",
                    contest.run(libraries.stream()
                            .map(library -> uncontended(library, 1))
                            .toList()),
                    comparisons);
            addRow(
                    server + ", 16 callers on 2 nodes, one name",
                    contest.run(
                            libraries.stream().map(LocksBenchmark::contended).toList()),
                    comparisons);
        } finally {
            libraries.forEach(
                    library -> library.nodes().forEach(node -> node.shutDown().run()));
        }
    }

    private static void addRow(String where, List<ContenderResult> results, Comparisons comparisons) {
        results.stream()
                .skip(1)
                .filter(peer -> !peer.turns().isEmpty())
                .max(Comparator.comparingDouble(peer -> peer.perSecond().median()))
                .ifPresent(peer -> comparisons.add(where, results.get(0), peer));
    }

    private static Contender uncontended(Library library, int callers) {
        Node.Locks locks = library.nodes().get(0).locks();
        return new Contender(
                library.name(),
                new Callers(
                        callers,
                        () -> locks.runLocked("job-" + Thread.currentThread().getId(), () -> {})));
    }

    /** Calls take the nodes in turn, as behind a load balancer. Two holders at once end the benchmark. */
    private static Contender contended(Library library) {
        AtomicInteger calls = new AtomicInteger();
        AtomicBoolean inside = new AtomicBoolean();
        Runnable work = () -> {
            if (inside.getAndSet(true)) {
                throw new IllegalStateException(library.name() + " gave one lock to two callers.");
            }
            LockSupport.parkNanos(WORK.toNanos());
            inside.set(false);
        };
        return new Contender(
                library.name(),
                new Callers(
                        CALLERS,
                        () -> library.nodes()
                                .get(calls.getAndIncrement() & 1)
                                .locks()
                                .runLocked("shared", work)));
    }
}
