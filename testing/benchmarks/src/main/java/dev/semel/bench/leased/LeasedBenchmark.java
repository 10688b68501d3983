package dev.semel.bench.leased;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import dev.semel.bench.peers.BestPool;
import java.time.Duration;
import java.util.List;

/** What a leased call with empty work costs, beside other libraries that keep idempotency keys in SQL. */
public final class LeasedBenchmark implements Benchmark {
    private static final Option WARM_UP = new Option("warm-up-rounds", 15, 0, 1_000);
    private static final Option ROUNDS = new Option("rounds", 21, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 500, 10, 600_000);
    private static final Option TRIAL_ROUNDS = new Option("trial-rounds", 4, 1, 1_000);

    @Override
    public String name() {
        return "leased";
    }

    @Override
    public String description() {
        return "leased calls against Spring Integration, DBOS and Camel, on PostgreSQL and MySQL";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, ROUNDS, TURN_MILLIS, TRIAL_ROUNDS, Workload.STORED, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Comparisons comparisons = new Comparisons();
        SqlServer.each(settings, server -> compare(server, settings, comparisons));
        Report report = comparisons.report();
        report.note(contest(settings, Duration.ofMillis(TURN_MILLIS.in(settings)))
                        .method() + " Turns are halved on MySQL, and for a lone caller.");
        report.note("Each peer has the pool, of " + BestPool.SIZES + ", that did best in a trial before the rounds.");
        report.note("Camel commits once and stores no result; the others commit a claim and then a result.");
        return report;
    }

    private static void compare(SqlServer server, Settings settings, Comparisons comparisons) throws Exception {
        Duration turn = Duration.ofMillis(TURN_MILLIS.in(settings));
        int trialRounds = (int) TRIAL_ROUNDS.in(settings);
        Contest trial = new Contest(trialRounds, trialRounds, turn.dividedBy(2));
        try (LeasedContenders contenders = new LeasedContenders(server, Workload.STORED.in(settings), trial)) {
            for (Peer peer : Peer.values()) {
                if (settings.includesContender(peer.title) && (server.isPostgresql() || peer != Peer.DBOS)) {
                    contenders.addPeer(peer);
                }
            }
            Duration crowdTurn = server.isPostgresql() ? turn : turn.dividedBy(2);
            contenders.compare(contest(settings, crowdTurn), contest(settings, crowdTurn.dividedBy(2)), comparisons);
        }
    }

    private static Contest contest(Settings settings, Duration turn) {
        return settings.contest(WARM_UP.in(settings), ROUNDS.in(settings), turn);
    }
}
