package dev.semel.bench.annotation;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Callers;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SpringApp;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import dev.semel.bench.leased.RowCopier;
import dev.semel.bench.peers.SpringIntegration;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.context.ConfigurableApplicationContext;

/** What {@code @Idempotent} costs in a Spring Boot application that has no setting but its pool's size. */
public final class AnnotationBenchmark implements Benchmark {

    /** Java compiles a method fully only after some 15,000 calls, and most of Spring's run once an operation. */
    private static final Option WARM_UP = new Option("warm-up-rounds", 20, 0, 1_000);

    private static final Option ROUNDS = new Option("rounds", 15, 1, 1_000);
    private static final Option TURN_MILLIS = new Option("turn-millis", 400, 10, 600_000);
    private static final Option TRANSACTIONS = new Option("transactional-callers", 16, 1, 64);
    private static final Option CALLERS = new Option("leased-callers", 64, 2, 1_024);

    @Override
    public String name() {
        return "annotation";
    }

    @Override
    public String description() {
        return "@Idempotent, transactional and leased, against the same methods with Spring Integration";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, ROUNDS, TURN_MILLIS, Workload.STORED, TRANSACTIONS, CALLERS, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Contest contest = settings.contest(
                WARM_UP.in(settings), ROUNDS.in(settings), Duration.ofMillis(TURN_MILLIS.in(settings)));
        Comparisons comparisons = new Comparisons();
        SqlServer.each(settings, server -> {
            server.execute("CREATE TABLE orders (id SERIAL PRIMARY KEY, cents BIGINT)");
            String peerTable = SpringIntegration.on(
                            server, server.pool(1), Shop.PEER_PREFIX, Workload.STORED.in(settings), Workload.RESULT)
                    .table();
            try (ConfigurableApplicationContext application = SpringApp.start(server, Shop.class)) {
                compare(server, application.getBean(Shop.class), peerTable, settings, contest, comparisons);
            }
        });
        Report report = comparisons.report();
        report.note(contest.method());
        report.note("The drivers have their defaults, and all methods share one pool.");
        return report;
    }

    private static void compare(
            SqlServer server, Shop shop, String peerTable, Settings settings, Contest contest, Comparisons comparisons)
            throws Exception {
        long stored = Workload.STORED.in(settings);
        new RowCopier(server, "semel_records", key -> shop.pay(key).equals(Workload.RESULT))
                .insert(0, stored, Map.of("id", RowCopier.semelId(server), "deadline", "deadline + n"));
        server.analyze("semel_records");

        long transactions = TRANSACTIONS.in(settings);
        long callers = CALLERS.in(settings);
        String peer = SpringIntegration.NAME;
        List<ContenderResult> results = contest.run(List.of(
                contender("Semel, transactional", transactions, shop::place),
                contender("Semel, transactional, optimistic", transactions, shop::placeOptimistically),
                contender(peer + ", transactional", transactions, shop::placeWithPeer),
                contender("unprotected transaction", transactions, shop::placeUnprotected),
                contender("Semel, leased", callers, shop::pay),
                contender(peer + ", leased", callers, shop::payWithPeer),
                contender("Semel, alone", 1, shop::pay),
                contender(peer + ", alone", 1, shop::payWithPeer)));
        ContenderResult place = results.get(0);
        ContenderResult placeOptimistically = results.get(1);
        ContenderResult placeWithPeer = results.get(2);
        ContenderResult placeUnprotected = results.get(3);
        ContenderResult pay = results.get(4);
        ContenderResult payWithPeer = results.get(5);
        ContenderResult payAlone = results.get(6);
        ContenderResult payAloneWithPeer = results.get(7);

        server.expectRows("orders", calls(place, placeOptimistically, placeWithPeer, placeUnprotected));
        server.expectRows("semel_records WHERE completed", stored + calls(place, placeOptimistically, pay, payAlone));
        server.expectRows(
                peerTable + " WHERE metadata_value = '" + Workload.RESULT + "'",
                stored + calls(placeWithPeer, payWithPeer, payAloneWithPeer));
        for (ContenderResult subject : List.of(place, placeOptimistically, placeUnprotected)) {
            comparisons.add(server.name() + ", " + transactions + " callers", subject, placeWithPeer);
        }
        comparisons.add(server.name() + ", " + callers + " callers", pay, payWithPeer);
        comparisons.add(server.name() + ", 1 caller", payAlone, payAloneWithPeer);
    }

    private static Contender contender(String name, long callers, Consumer<String> method) {
        return new Contender(name, new Callers((int) callers, () -> method.accept(Workload.randomKey())));
    }

    private static long calls(ContenderResult... results) {
        return Stream.of(results).mapToLong(ContenderResult::totalOperations).sum();
    }
}
