package dev.semel.bench.inbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.Verdict;
import dev.semel.bench.Benchmark;
import dev.semel.bench.Callers;
import dev.semel.bench.Comparisons;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Workload;
import dev.semel.bench.peers.Camel;
import dev.semel.bench.peers.SpringIntegration;
import dev.semel.bench.transactional.TransactionalContenders;
import java.sql.SQLException;
import java.util.List;
import java.util.function.Function;
import java.util.function.Predicate;

/** Polls of new messages, each of which becomes one business row. No broker takes part, so the database decides. */
public final class InboxBenchmark implements Benchmark {

    private static final Option CONSUMERS = new Option("consumers", 1, 1, 64);

    private static final int POLL = 500;
    private static final byte[] CONTENT = Workload.RESULT.getBytes(UTF_8);
    private static final String SEEN = "1";

    private static final String SEMEL = "Semel";
    private static final String SPRING_BY_POLL = SpringIntegration.NAME + ", a transaction a poll";
    private static final String SPRING_BY_MESSAGE = SpringIntegration.NAME + ", a transaction a message";
    private static final String CAMEL_BY_POLL = Camel.NAME + ", a transaction a poll";

    @Override
    public String name() {
        return "inbox";
    }

    @Override
    public String description() {
        return "polls of 500 new messages and a batched handler, against Spring Integration and Camel";
    }

    @Override
    public List<Option> options() {
        return List.of(
                Contest.WARM_UP, Contest.ROUNDS, Contest.TURN_MILLIS, Workload.STORED, CONSUMERS, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Comparisons comparisons = new Comparisons();
        SqlServer.each(settings, server -> compare(server, settings, comparisons));
        Report report = comparisons.report();
        report.note("Consumers: " + CONSUMERS.in(settings) + ". Rates count messages, and a p99 is that of a poll of "
                + POLL + ". Only Semel stores a digest of each message.");
        report.note(Contest.of(settings).method());
        return report;
    }

    private static void compare(SqlServer server, Settings settings, Comparisons comparisons) throws Exception {
        int consumers = (int) CONSUMERS.in(settings);
        long stored = Workload.STORED.in(settings);
        try (TransactionalContenders contenders = new TransactionalContenders(server, consumers + 1, stored)) {
            Entries entries = new Entries(contenders, consumers);
            entries.semel();
            SpringIntegration polls = SpringIntegration.on(server, contenders.pool(), "POLL_", stored, SEEN);
            entries.byPoll(SPRING_BY_POLL, polls.table(), id -> polls.store().putIfAbsent(id, SEEN) == null);
            SpringIntegration each = SpringIntegration.on(server, contenders.pool(), "EACH_", stored, SEEN);
            entries.byMessage(
                    SPRING_BY_MESSAGE, each.table(), id -> each.store().putIfAbsent(id, SEEN) == null);
            Camel camel = Camel.on(server, contenders.pool(), stored);
            entries.byPoll(CAMEL_BY_POLL, camel.table(), camel.repository()::add);

            Function<String, ContenderResult> result = contenders.run(Contest.of(settings));
            for (String baseline : List.of(SPRING_BY_POLL, SPRING_BY_MESSAGE, CAMEL_BY_POLL)) {
                comparisons.add(server.name(), result.apply(SEMEL), result.apply(baseline));
            }
        }
    }

    /** The ways to take a poll. A peer is a test of whether an ID is new, which also remembers it. */
    private record Entries(TransactionalContenders contenders, int consumers) {

        void semel() throws SQLException {
            Semel semel = contenders.semel("semel_");
            Inbox<String> filler = Inbox.builder(semel, "billing").handleBatch((connection, ids) -> {});
            contenders.fill("semel_records", ids -> receive(filler, ids));
            contenders.addContender(SEMEL, "semel_records", orders -> {
                Inbox<String> inbox = Inbox.builder(semel, "billing").handleBatch(orders::insertAll);
                return polls(ids -> receive(inbox, ids));
            });
        }

        void byPoll(String name, String table, Predicate<String> isNew) throws SQLException {
            contenders.addContender(
                    name,
                    table,
                    orders -> polls(ids -> contenders.inSpringTransaction(connection -> orders.insertAll(
                            connection, ids.stream().filter(isNew).toList()))));
        }

        void byMessage(String name, String table, Predicate<String> isNew) throws SQLException {
            contenders.addContender(
                    name,
                    table,
                    orders -> polls(ids -> ids.forEach(id -> contenders.inSpringTransaction(connection -> {
                        if (isNew.test(id)) {
                            orders.insert(connection, id);
                        }
                    }))));
        }

        private Callers polls(TransactionalContenders.Action<List<String>> consumer) {
            return new Callers(consumers, POLL, () -> consumer.on(TransactionalContenders.randomKeys(POLL)));
        }

        private static void receive(Inbox<String> inbox, List<String> ids) {
            List<Delivery<String>> poll =
                    ids.stream().map(id -> Delivery.of(id, id).content(CONTENT)).toList();
            for (Verdict verdict : inbox.receive(poll)) {
                if (verdict.kind() != Verdict.Kind.HANDLED) {
                    throw new IllegalStateException("A new message was not handled: " + verdict);
                }
            }
        }
    }
}
