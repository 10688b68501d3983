package dev.semel.bench.redis;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.Workload;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;

/** A leased operation on Redis, against the two plain commands that people write in its place. */
public final class RedisBenchmark implements Benchmark {

    private static final Option TURN_MILLIS = new Option("turn-millis", 700, 10, 600_000);
    private static final Option CALLERS = new Option("callers", 64, 1, 1_024);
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
        return List.of(Contest.WARM_UP, Contest.ROUNDS, TURN_MILLIS, Workload.STORED, CALLERS);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Contest contest = settings.contest(
                Contest.WARM_UP.in(settings), Contest.ROUNDS.in(settings), Duration.ofMillis(TURN_MILLIS.in(settings)));
        Comparisons comparisons = new Comparisons();
        for (String fsync : List.of("always", "everysec")) {
            try (RedisServer server =
                    new RedisServer(fsync, (int) CALLERS.in(settings), Workload.STORED.in(settings))) {
                server.addContender("Semel", url -> new LeasedCalls(url, !fsync.equals("always")));
                server.addContender("SET NX + SET, Lettuce tuned", PlainSets::tuned);
                server.addContender("SET NX + SET, Lettuce's defaults", PlainSets::onDefaults);
                List<ContenderResult> results = server.run(contest);
                results.stream()
                        .skip(1)
                        .sorted(FASTEST_FIRST)
                        .forEach(baseline -> comparisons.add("appendfsync " + fsync, results.get(0), baseline));
            }
        }
        Report report = comparisons.report();
        report.note(contest.method());
        report.note(CALLERS.in(settings) + " callers, each a thread. On each server the faster rival comes first.");
        return report;
    }
}
