package dev.semel.bench.outbox;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Broker;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import java.time.Duration;
import java.util.List;
import java.util.Locale;

/** A relay draining a backlog to a broker, against a producer that has no table to read and delete from. */
public final class OutboxBenchmark implements Benchmark {

    /** The broker and the bare producer take about a million records to reach their speed. */
    private static final Option WARM_UP = new Option("warm-up-rounds", 10, 0, 1_000);

    private static final Option BACKLOG = new Option("backlog", 100_000, 1, 2_000_000);
    private static final Option VALUE_BYTES = new Option("value-bytes", 200, 0, 1_000_000);
    private static final Option BARE_BATCH_KIB = new Option("bare-batch-kib", 256, 1, 1_000);

    @Override
    public String name() {
        return "outbox";
    }

    @Override
    public String description() {
        return "a backlog drained to a real Kafka broker, against a bare producer";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, Contest.ROUNDS, BACKLOG, VALUE_BYTES, BARE_BATCH_KIB, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Comparisons comparisons = new Comparisons();
        try (Broker broker = new Broker()) {
            SqlServer.each(settings, server -> compare(server, broker, settings, comparisons));
        }
        Report report = comparisons.report();
        report.note(String.format(
                Locale.ROOT,
                "A turn is a backlog of %,d messages of %,d bytes, for %d partitions of one broker, with acks=all and idempotence."
                        + " The relay's clock stops when it has deleted the last row."
                        + " A p99 is the time by which 99%% of it had arrived."
                        + " PostgreSQL's table is vacuumed before each backlog is written, and no write rolls back.",
                BACKLOG.in(settings),
                VALUE_BYTES.in(settings),
                Broker.PARTITIONS));
        report.note(WARM_UP.in(settings) + " rounds to warm up, then " + Contest.ROUNDS.in(settings)
                + " measured. Java " + Runtime.version().feature() + ", "
                + Runtime.getRuntime().availableProcessors() + " cores.");
        return report;
    }

    private static void compare(SqlServer server, Broker broker, Settings settings, Comparisons comparisons)
            throws Exception {
        int backlog = (int) BACKLOG.in(settings);
        int valueBytes = (int) VALUE_BYTES.in(settings);
        Contest contest = new Contest((int) WARM_UP.in(settings), (int) Contest.ROUNDS.in(settings), Duration.ZERO);
        List<String> topics = List.of(server.name() + "-relayed", server.name() + "-bare");
        for (String topic : topics) {
            broker.create(topic);
        }
        try (RelayLoad drain = new RelayLoad(server, broker.address(), topics.get(0), backlog, valueBytes);
                BareProducer bare = new BareProducer(
                        broker.address(),
                        topics.get(1),
                        backlog,
                        valueBytes,
                        (int) BARE_BATCH_KIB.in(settings) << 10)) {
            List<ContenderResult> results =
                    contest.run(List.of(new Contender("Semel", drain), new Contender("bare producer", bare)));
            for (int i = 0; i < topics.size(); i++) {
                long records = broker.recordsIn(topics.get(i));
                long expected = results.get(i).totalOperations();
                if (records != expected) {
                    throw new IllegalStateException(topics.get(i) + " has " + records + " records, not " + expected);
                }
            }
            comparisons.add(server.name(), results.get(0), results.get(1));
        }
    }
}
