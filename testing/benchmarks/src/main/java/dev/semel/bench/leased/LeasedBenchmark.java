package dev.semel.bench.leased;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contest;
import dev.semel.bench.Report;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What a leased call with empty work costs, beside other libraries that keep idempotency keys in SQL. */
public final class LeasedBenchmark implements Benchmark {
    private static final Option WARM_UP = new Option("warm-up-rounds", 15, 0, 1_000);
    private static final Option ROUNDS = new Option("rounds", 21, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 500, 10, 600_000);
    private static final Option TRIAL_ROUNDS = new Option("trial-rounds", 4, 1, 1_000);
    private static final Option POSTGRESQL = new Option("postgresql", 1, 0, 1);
    private static final Option MYSQL = new Option("mysql", 1, 0, 1);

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
        return List.of(WARM_UP, ROUNDS, TURN_MILLIS, TRIAL_ROUNDS, Workload.STORED, POSTGRESQL, MYSQL);
    }

    @Override
    public Report run(Map<Option, Long> settings) throws Exception {
        Comparisons comparisons = new Comparisons();
        if (POSTGRESQL.in(settings) == 1) {
            compare(SqlServer::postgresql, settings, comparisons, Peer.SPRING_INTEGRATION, Peer.DBOS, Peer.CAMEL);
        }
        if (MYSQL.in(settings) == 1) {
            compare(SqlServer::mysql, settings, comparisons, Peer.SPRING_INTEGRATION, Peer.CAMEL);
        }
        Report report = comparisons.report();
        report.note(contest(settings, Duration.ofMillis(TURN_MILLIS.in(settings)))
                        .method() + " Turns are halved on MySQL, and for a lone caller.");
        report.note("Each peer has the pool, of " + LeasedContenders.POOL_SIZES
                + ", that did best in a trial before the rounds.");
        report.note("Camel commits once and stores no result; the others commit a claim and then a result.");
        return report;
    }

    private static void compare(
            Supplier<SqlServer> start, Map<Option, Long> settings, Comparisons comparisons, Peer... peers)
            throws Exception {
        Duration turn = Duration.ofMillis(TURN_MILLIS.in(settings));
        int trialRounds = (int) TRIAL_ROUNDS.in(settings);
        Contest trial = new Contest(trialRounds, trialRounds, turn.dividedBy(2));
        try (SqlServer server = start.get();
                LeasedContenders contenders = new LeasedContenders(server, Workload.STORED.in(settings), trial)) {
            for (Peer peer : peers) {
                contenders.addPeer(peer);
            }
            Duration crowdTurn = server.isPostgresql() ? turn : turn.dividedBy(2);
            contenders.compare(contest(settings, crowdTurn), contest(settings, crowdTurn.dividedBy(2)), comparisons);
        }
    }

    private static Contest contest(Map<Option, Long> settings, Duration turn) {
        return new Contest((int) WARM_UP.in(settings), (int) ROUNDS.in(settings), turn);
    }
}
