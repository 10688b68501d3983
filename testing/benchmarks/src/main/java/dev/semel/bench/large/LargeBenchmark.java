package dev.semel.bench.large;

import static dev.semel.bench.Workload.randomKey;
import static dev.semel.bench.large.Warehouse.BASKET;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Callers;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SpringApp;
import dev.semel.bench.SqlServer;
import dev.semel.bench.peers.BoundKeys;
import dev.semel.bench.peers.Pairs;
import java.time.Duration;
import java.util.List;
import org.springframework.context.ConfigurableApplicationContext;

/** What {@code @Idempotent} costs where an argument or a result has 10,000 items, which is 1 MiB of JSON. */
public final class LargeBenchmark implements Benchmark {
    private static final Option WARM_UP = new Option("warm-up-rounds", 6, 0, 1_000);
    private static final Option ROUNDS = new Option("rounds", 9, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 400, 10, 600_000);
    private static final Option CALLERS = new Option("callers", 4, 1, 64);

    private static final String REPEATED = "repeated";

    @Override
    public String name() {
        return "large";
    }

    @Override
    public String description() {
        return "@Idempotent with a large argument or result, against Spring Integration with Jackson";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, ROUNDS, TURN_MILLIS, CALLERS, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Contest contest = settings.contest(
                WARM_UP.in(settings), ROUNDS.in(settings), Duration.ofMillis(TURN_MILLIS.in(settings)));
        Comparisons comparisons = new Comparisons();
        try (SqlServer server = SqlServer.postgresql(settings)) {
            BoundKeys.createTable(server);
            try (ConfigurableApplicationContext application = SpringApp.start(server, Warehouse.class)) {
                pairs(application.getBean(Warehouse.class), (int) CALLERS.in(settings))
                        .compare(server, contest, 1, comparisons);
            }
        }
        Report report = comparisons.report();
        report.note(contest.method());
        return report;
    }

    private static Pairs pairs(Warehouse warehouse, int callers) {
        Callers.Call replay = () -> warehouse.pick(REPEATED);
        Callers.Call peerReplay = () -> warehouse.pickWithPeer(REPEATED);
        for (int call = 0; call < 2; call++) {
            if (!warehouse.pick(REPEATED).equals(BASKET)
                    || !warehouse.pickWithPeer(REPEATED).equals(BASKET)) {
                throw new IllegalStateException("A replay differs from the first result.");
            }
        }
        return new Pairs()
                .first(
                        "large argument",
                        callers,
                        () -> warehouse.take(randomKey(), BASKET),
                        () -> warehouse.takeWithPeer(randomKey(), BASKET))
                .first(
                        "large result",
                        callers,
                        () -> warehouse.pick(randomKey()),
                        () -> warehouse.pickWithPeer(randomKey()))
                .first(
                        "large result, transactional",
                        callers,
                        () -> warehouse.reserve(randomKey()),
                        () -> warehouse.reserveWithPeer(randomKey()))
                .replays("large result, replays", callers, replay, peerReplay);
    }
}
