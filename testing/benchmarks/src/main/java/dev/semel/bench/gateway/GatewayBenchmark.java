package dev.semel.bench.gateway;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Turn;
import dev.semel.bench.Workload;
import dev.semel.bench.gateway.Wrk.Shape;
import dev.semel.bench.gateway.Wrk.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;

/** The gateway's first requests and replays beside its own keyless pass-through, and that beside nginx. */
public final class GatewayBenchmark implements Benchmark {
    private static final Option ROUNDS = new Option(Contest.ROUNDS.name(), 9, 1, 1_000);

    /** wrk counts in whole seconds. */
    private static final Option TURN_SECONDS = new Option("turn-seconds", 1, 1, 600);

    /** Replays need at least one. */
    private static final Option STORED =
            new Option(Workload.STORED.name(), Workload.STORED.defaultValue(), 1, 10_000_000);

    /** At 1, the store is PostgreSQL in place of SQLite. Only then does latency apply. */
    private static final Option POSTGRESQL = new Option("postgresql", 0, 0, 1);

    @Override
    public String name() {
        return "gateway";
    }

    @Override
    public String description() {
        return "semel proxy on SQLite under wrk: first requests and replays, its keyless pass-through, and nginx";
    }

    @Override
    public List<Option> options() {
        return List.of(Contest.WARM_UP, ROUNDS, TURN_SECONDS, STORED, POSTGRESQL, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Path checkout = checkout();
        installTools(checkout);
        // Beside the build, because the system's temporary directory may be in memory, where a commit costs nothing.
        Path directory = Files.createTempDirectory(checkout.resolve("testing/benchmarks/target"), "gateway");
        try (SqlServer server = POSTGRESQL.in(settings) == 1 ? SqlServer.postgresql(settings) : null;
                Nginx upstream = Nginx.upstream(directory.resolve("upstream"));
                Nginx nginx = Nginx.proxy(directory.resolve("proxy"), upstream);
                SemelProxy semel = new SemelProxy(
                        checkout.resolve("semel"),
                        server == null ? "jdbc:sqlite:" + directory.resolve("semel.db") : server.plainJdbcUrl(),
                        upstream)) {
            String store = server == null ? "SQLite" : server.name();
            return new Run(settings, store, new Wrk(directory, STORED.in(settings)), semel).against(nginx, upstream);
        } finally {
            delete(directory);
        }
    }

    /** The contests on one gateway. */
    private static final class Run {
        private final Settings settings;
        private final String store;
        private final Wrk wrk;
        private final SemelProxy semel;
        private final Duration turn;
        private final Comparisons comparisons = new Comparisons();
        private long firstResponses;

        Run(Settings settings, String store, Wrk wrk, SemelProxy semel) {
            this.settings = settings;
            this.store = store;
            this.wrk = wrk;
            this.semel = semel;
            this.turn = Duration.ofSeconds(TURN_SECONDS.in(settings));
        }

        Report against(Nginx nginx, Nginx upstream) throws Exception {
            long stored = STORED.in(settings);
            System.err.printf(Locale.ROOT, "storing %,d records%n", stored);
            wrk.fill(semel.port());
            Contest contest = settings.contest(Contest.WARM_UP.in(settings), ROUNDS.in(settings), turn);
            List<ContenderResult> results = contest.run(List.of(
                    contender("first requests", semel.port(), Traffic.FIRST, Shape.SMALL),
                    contender("replays", semel.port(), Traffic.REPLAY, Shape.SMALL),
                    contender("pass-through", semel.port(), Traffic.KEYLESS, Shape.SMALL),
                    contender("nginx", nginx.port(), Traffic.KEYLESS, Shape.SMALL)));
            ContenderResult replays = results.get(1);
            ContenderResult passThrough = results.get(2);
            comparisons.add(store, results.get(0), passThrough);
            comparisons.add(store, replays, passThrough);
            comparisons.add("no store", passThrough, results.get(3));
            for (Shape shape : List.of(Shape.ALONE, Shape.LARGE_REQUEST, Shape.LARGE_RESPONSE)) {
                compareBriefly(shape);
            }
            long records = semel.stopAndCountRecords();
            checkArrivals(upstream.stopAndListKeys(), records, stored + firstResponses);

            Report report = comparisons.report();
            report.note(contest.method() + " Rows with a size or one connection have fewer rounds.");
            report.note(String.format(
                    Locale.ROOT,
                    "%d connections, or %d at 1 MiB. The store grew from %,d records to %,d, and the upstream got each key once.",
                    Shape.SMALL.connections,
                    Shape.LARGE_REQUEST.connections,
                    stored,
                    records));
            report.note(String.format(Locale.ROOT, "Replays are drawn evenly from %,d keys, with no cache.", stored));
            if (!replays.turns().isEmpty() && !passThrough.turns().isEmpty()) {
                report.figure(
                        "replays",
                        replays.perSecond().median() / passThrough.perSecond().median());
            }
            return report;
        }

        /** The gateway is warm by now, and large responses fill the disk quickly. */
        private void compareBriefly(Shape shape) throws Exception {
            Contest contest = settings.contest(Contest.WARM_UP.in(settings) / 3, (ROUNDS.in(settings) + 1) / 2, turn);
            List<ContenderResult> results = contest.run(List.of(
                    contender("first requests, " + shape.label, semel.port(), Traffic.FIRST, shape),
                    contender("pass-through, " + shape.label, semel.port(), Traffic.KEYLESS, shape)));
            comparisons.add(store, results.get(0), results.get(1));
        }

        /** Its first turn, which is normally one to warm up, checks every response. */
        private Contender contender(String name, int port, Traffic traffic, Shape shape) {
            AtomicBoolean checked = new AtomicBoolean();
            return new Contender(name, length -> {
                Turn taken = wrk.send(port, traffic, shape, length, !checked.getAndSet(true));
                firstResponses += traffic == Traffic.FIRST ? taken.operations() : 0;
                return taken;
            });
        }
    }

    /**
     * There may be more records than answers, because wrk does not await the requests that are in flight when a turn
     * ends.
     */
    static void checkArrivals(List<String> arrivals, long records, long answered) {
        int keys = new HashSet<>(arrivals).size();
        if (arrivals.size() != keys || records != keys || records < answered) {
            throw new IllegalStateException(String.format(
                    Locale.ROOT,
                    "The upstream got %,d requests with %,d keys, the store has %,d completed records, and wrk had"
                            + " %,d first responses",
                    arrivals.size(),
                    keys,
                    records,
                    answered));
        }
    }

    private static Path checkout() {
        Path start = Path.of("").toAbsolutePath();
        return Stream.iterate(start, directory -> directory != null, Path::getParent)
                .filter(directory -> Files.exists(directory.resolve("scripts/servers")))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException("Run this inside the checkout, not in " + start));
    }

    private static void installTools(Path checkout) throws IOException, InterruptedException {
        new ProcessBuilder(checkout.resolve("scripts/servers").toString(), "install", "wrk", "nginx")
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start()
                .waitFor();
    }

    private static void delete(Path directory) throws IOException {
        try (Stream<Path> files = Files.walk(directory)) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        }
    }
}
