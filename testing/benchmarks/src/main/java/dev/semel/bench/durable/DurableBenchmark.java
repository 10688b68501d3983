package dev.semel.bench.durable;

import dev.semel.Semel;
import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import dev.semel.bench.leased.Guard;
import dev.semel.bench.leased.RowCopier;
import dev.semel.bench.peers.BestPool;
import dev.semel.jdbc.JdbcStore;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;

/** What three empty outside steps cost as a durable and as a stepped operation, beside a DBOS workflow. */
public final class DurableBenchmark implements Benchmark {
    private static final Option WARM_UP = new Option("warm-up-rounds", 8, 0, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 500, 10, 600_000);
    private static final Option TRIAL_ROUNDS = new Option("trial-rounds", 6, 1, 1_000);

    private static final int CALLERS = 64;
    private static final int CALLERS_WITH_LARGE_INPUT = 4;
    private static final Cart SMALL = Cart.of(2);
    private static final String SEMEL_TABLE = "semel_records";
    private static final String DBOS_TABLE = "dbos.workflow_status";

    /** A library's checkout, and the calls that it has had. */
    private static final class Participant {
        private final String name;
        private final Checkout checkout;
        private long calls;

        Participant(String name, Checkout checkout, long calls) {
            this.name = name;
            this.checkout = checkout;
            this.calls = calls;
        }
    }

    @Override
    public String name() {
        return "durable";
    }

    @Override
    public String description() {
        return "durable and stepped operations against DBOS, on PostgreSQL";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, Contest.ROUNDS, TURN_MILLIS, TRIAL_ROUNDS, Workload.STORED, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Duration turn = Duration.ofMillis(TURN_MILLIS.in(settings));
        int trialRounds = (int) TRIAL_ROUNDS.in(settings);
        Contest trial = new Contest(trialRounds, trialRounds, turn.dividedBy(2));
        Contest contest = settings.contest(WARM_UP.in(settings), Contest.ROUNDS.in(settings), turn);
        Comparisons comparisons = new Comparisons();
        try (SqlServer server = SqlServer.postgresql(settings)) {
            compare(server, settings, trial, contest, comparisons);
        }
        Report report = comparisons.report();
        report.note(contest.method() + " A call runs three outside steps, which each return 200 bytes.");
        report.note("DBOS has the pool, of " + BestPool.SIZES + ", that did best in a trial before the rounds.");
        report.note("The input is 2 items unless the row says otherwise. An item is about 100 bytes of JSON. "
                + "A stepped operation does not store its input.");
        return report;
    }

    private static void compare(
            SqlServer server, Settings settings, Contest trial, Contest contest, Comparisons comparisons)
            throws Exception {
        long stored = Workload.STORED.in(settings);
        BestPool pool = new BestPool(BestPool.candidatesOn(server));
        try (JdbcStore store = JdbcStore.create(server.pool(2));
                Semel semel = Semel.builder(store).build();
                Checkout workflow = new DbosCheckout(pool)) {
            Checkout operation = new SemelCheckout.Durable(semel);
            Guard small = operation.of(SMALL);
            load(
                    server,
                    SEMEL_TABLE,
                    small,
                    stored,
                    Map.of("id", RowCopier.semelId(server), "deadline", "deadline + n"));
            load(server, DBOS_TABLE, workflow.of(SMALL), stored, Map.of("workflow_uuid", "new_key"));
            // Semel has no pool to choose, but is warmed up for as long as DBOS is by its trial.
            long warmUpCalls = trial
                    .run(Collections.nCopies(BestPool.SIZES.size(), new Contender("Semel", small.calledBy(CALLERS))))
                    .stream()
                    .mapToLong(ContenderResult::totalOperations)
                    .sum();
            BestPool.Choice best = pool.choose(trial, "DBOS", workflow.of(SMALL).calledBy(CALLERS));
            Participant dbos = new Participant(best.name(), workflow, best.operations());
            Participant durable = new Participant("Semel, durable", operation, warmUpCalls);
            Participant stepped = new Participant("Semel, stepped", new SemelCheckout.Stepped(semel), 0);

            addRows(comparisons, contest, CALLERS, SMALL, List.of(dbos, durable, stepped));
            addRows(comparisons, contest, 1, SMALL, List.of(dbos, durable));
            addRows(comparisons, contest, CALLERS_WITH_LARGE_INPUT, Cart.of(10_000), List.of(dbos, durable));

            // One more call made the row that was copied.
            workflow.expectCalls(dbos.calls + 1);
            operation.expectCalls(durable.calls + 1);
            stepped.checkout.expectCalls(stepped.calls);
            server.expectRows(DBOS_TABLE + " WHERE status = 'SUCCESS'", stored + dbos.calls);
            server.expectRows(SEMEL_TABLE + " WHERE completed", stored + durable.calls + stepped.calls);
        }
    }

    private static void load(SqlServer server, String table, Guard guard, long rows, Map<String, String> changed)
            throws Exception {
        RowCopier copies = new RowCopier(server, table, guard);
        copies.insert(0, rows, changed);
        server.analyze(table);
        if (rows > 0) {
            copies.expectReplay(guard, rows - 1);
        }
    }

    /** Compares the first participant with each of the others. */
    private static void addRows(
            Comparisons comparisons, Contest contest, int callers, Cart cart, List<Participant> participants)
            throws Exception {
        String where = (callers == 1 ? "1 caller" : callers + " callers")
                + (cart.equals(SMALL) ? "" : ", " + cart.items().size() + " items");
        List<ContenderResult> results = contest.run(participants.stream()
                .map(each -> new Contender(each.name, each.checkout.of(cart).calledBy(callers)))
                .toList());
        for (int i = 0; i < results.size(); i++) {
            participants.get(i).calls += results.get(i).totalOperations();
        }
        results.stream().skip(1).forEach(result -> comparisons.add("PostgreSQL, " + where, result, results.get(0)));
    }
}
