package dev.semel.bench.redis;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.Workload;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/** A leased operation on Redis, against the two plain commands that people write in its place. */
public final class RedisBenchmark implements Benchmark {

    private static final Option TURN_MILLIS = new Option("turn-millis", 500, 10, 600_000);
    private static final Option CALLERS = new Option("callers", 64, 1, 1_024);
    private static final String MEBIBYTE = "0123456789abcdef".repeat(65_536);
    private static final Comparator<ContenderResult> FASTEST_FIRST =
            Comparator.comparingDouble(result -> -result.perSecond().median());

    @Override
    public String name() {
        return "redis";
    }

    @Override
    public String description() {
        return "a leased operation with empty work, against an unfenced SET NX and SET";
    }

    @Override
    public List<Option> options() {
        return List.of(Contest.WARM_UP, Contest.ROUNDS, TURN_MILLIS, Workload.STORED, CALLERS, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Comparisons comparisons = new Comparisons();
        for (String fsync : List.of("always", "everysec")) {
            if (settings.includesServer(fsync)) {
                try (RedisServer server = new RedisServer(fsync, settings)) {
                    compare(new Databases(server, Workload.STORED.in(settings)), fsync, settings, comparisons);
                }
            }
        }
        Report report = comparisons.report();
        report.note(contest(settings, 1).method() + " Turns are a third for a lone caller, and a tenth for 1 MiB.");
        report.note("Each caller is a thread. Of two rivals, the faster comes first.");
        return report;
    }

    private static void compare(Databases databases, String fsync, Settings settings, Comparisons comparisons)
            throws Exception {
        boolean durable = fsync.equals("always");
        int callers = (int) CALLERS.in(settings);
        String where = "appendfsync " + fsync + ", ";
        try (databases) {
            databases.add("Semel", settings, url -> new LeasedCalls(url, !durable));
            databases.add("SET NX + SET, Lettuce tuned", settings, PlainSets::tuned);
            databases.add("SET NX + SET, Lettuce's defaults", settings, PlainSets::onDefaults);
            List<ContenderResult> crowd = databases.run(contest(settings, 1), callers, Workload.RESULT);
            addRows(where + callers + " callers", crowd, 2, comparisons);
            if (durable) {
                addRows(where + "1 caller", databases.run(contest(settings, 3), 1, Workload.RESULT), 1, comparisons);
                addRows(where + "1 caller, 1 MiB", databases.run(contest(settings, 10), 1, MEBIBYTE), 1, comparisons);
            }
        }
    }

    /** Compares the first result with the fastest of the others. */
    private static void addRows(String where, List<ContenderResult> results, int rivals, Comparisons comparisons) {
        results.stream()
                .skip(1)
                .filter(rival -> !rival.turns().isEmpty())
                .sorted(FASTEST_FIRST)
                .limit(rivals)
                .forEach(rival -> comparisons.add(where, results.get(0), rival));
    }

    private static Contest contest(Settings settings, int turnDivisor) {
        Duration turn = Duration.ofMillis(TURN_MILLIS.in(settings)).dividedBy(turnDivisor);
        return settings.contest(Contest.WARM_UP.in(settings), Contest.ROUNDS.in(settings), turn);
    }
}
