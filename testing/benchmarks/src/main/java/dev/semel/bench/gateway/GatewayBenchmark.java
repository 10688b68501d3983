package dev.semel.bench.gateway;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.Workload;
import dev.semel.bench.gateway.Wrk.Traffic;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;

/** The gateway's first requests and replays beside its own keyless pass-through, and that beside nginx. */
public final class GatewayBenchmark implements Benchmark {
    /** Fewer than elsewhere, since the turns are longer. */
    private static final Option ROUNDS = new Option(Contest.ROUNDS.name(), 9, 1, 1_000);

    /** wrk counts in whole seconds. */
    private static final Option TURN_SECONDS = new Option("turn-seconds", 2, 1, 600);

    /** Replays need at least one. */
    private static final Option STORED =
            new Option(Workload.STORED.name(), Workload.STORED.defaultValue(), 1, 10_000_000);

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
        return List.of(Contest.WARM_UP, ROUNDS, TURN_SECONDS, STORED);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Path checkout = checkout();
        installTools(checkout);
        // Beside the build, because the system's temporary directory may be in memory, where a commit costs nothing.
        Path directory = Files.createTempDirectory(checkout.resolve("testing/benchmarks/target"), "gateway");
        try (Nginx upstream = Nginx.upstream(directory.resolve("upstream"));
                Nginx nginx = Nginx.proxy(directory.resolve("proxy"), upstream);
                SemelProxy semel = new SemelProxy(checkout.resolve("semel"), directory.resolve("semel.db"), upstream)) {
            return compare(settings, new Wrk(directory, STORED.in(settings)), semel, nginx, upstream);
        } finally {
            delete(directory);
        }
    }

    private static Report compare(Settings settings, Wrk wrk, SemelProxy semel, Nginx nginx, Nginx upstream)
            throws Exception {
        long stored = STORED.in(settings);
        System.err.printf(Locale.ROOT, "storing %,d records%n", stored);
        wrk.fill(semel.port());
        wrk.check(semel.port(), Traffic.KEYLESS);
        wrk.check(semel.port(), Traffic.REPLAY);
        long checked = wrk.check(semel.port(), Traffic.FIRST).operations();

        Contest contest = settings.contest(
                Contest.WARM_UP.in(settings), ROUNDS.in(settings), Duration.ofSeconds(TURN_SECONDS.in(settings)));
        List<ContenderResult> results = contest.run(List.of(
                new Contender("first requests", length -> wrk.measure(semel.port(), Traffic.FIRST, length)),
                new Contender("replays", length -> wrk.measure(semel.port(), Traffic.REPLAY, length)),
                new Contender("pass-through", length -> wrk.measure(semel.port(), Traffic.KEYLESS, length)),
                new Contender("nginx", length -> wrk.measure(nginx.port(), Traffic.KEYLESS, length))));
        ContenderResult first = results.get(0);
        ContenderResult replays = results.get(1);
        ContenderResult passThrough = results.get(2);
        long records = semel.stopAndCountRecords();
        checkArrivals(upstream.stopAndListKeys(), records, stored + checked + first.totalOperations());

        Comparisons comparisons = new Comparisons();
        comparisons.add("SQLite", first, passThrough);
        comparisons.add("SQLite", replays, passThrough);
        comparisons.add("no store", passThrough, results.get(3));
        Report report = comparisons.report();
        report.note(contest.method());
        report.note(String.format(
                Locale.ROOT,
                "%d connections. The store grew from %,d records to %,d, and the upstream got each key once.",
                Wrk.CONNECTIONS,
                stored,
                records));
        report.note(String.format(Locale.ROOT, "Replays are drawn evenly from %,d keys, with no cache.", stored));
        report.figure(
                "replays",
                replays.perSecond().median() / passThrough.perSecond().median());
        return report;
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
