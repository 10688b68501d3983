package dev.semel.bench.outbox;

import static java.util.stream.Collectors.toMap;

import dev.semel.bench.Benchmark;
import dev.semel.bench.Comparisons;
import dev.semel.bench.Contender;
import dev.semel.bench.ContenderResult;
import dev.semel.bench.Contest;
import dev.semel.bench.Network;
import dev.semel.bench.Report;
import dev.semel.bench.Settings;
import dev.semel.bench.SqlServer;
import dev.semel.testing.KafkaBroker;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.RetriableException;

/** A relay draining a backlog to a broker, against a producer that has no table to read and delete from. */
public final class OutboxBenchmark implements Benchmark {

    /** The broker and the bare producer take about a million records to reach their speed. */
    private static final Option WARM_UP = new Option("warm-up-rounds", 10, 0, 1_000);

    private static final Option BACKLOG = new Option("backlog", 100_000, 1, 2_000_000);
    private static final Option VALUE_BYTES = new Option("value-bytes", 200, 0, 1_000_000);
    private static final Option BARE_BATCH_KIB = new Option("bare-batch-kib", 256, 1, 1_000);

    private static final int PARTITIONS = 8;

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
        // A test's broker would have only the quick compiler, and so would slow the bare producer.
        try (KafkaBroker broker = KafkaBroker.start("-XX:TieredStopAtLevel=4", "-Xms1g", "-Xmx1g");
                Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
            SqlServer.each(settings, server -> compare(server, broker, admin, settings, comparisons));
        }
        Report report = comparisons.report();
        report.note(String.format(
                Locale.ROOT,
                "A turn is a backlog of %,d messages of %,d bytes, for %d partitions of one broker, with acks=all and idempotence."
                        + " A p99 is the time by which 99%% of it had arrived."
                        + " PostgreSQL's table is vacuumed before each backlog is written, and no write rolls back.",
                BACKLOG.in(settings),
                VALUE_BYTES.in(settings),
                PARTITIONS));
        report.note(WARM_UP.in(settings) + " rounds to warm up, then " + Contest.ROUNDS.in(settings)
                + " measured. Java " + Runtime.version().feature() + ", "
                + Runtime.getRuntime().availableProcessors() + " cores.");
        return report;
    }

    private static void compare(
            SqlServer server, KafkaBroker broker, Admin admin, Settings settings, Comparisons comparisons)
            throws Exception {
        int backlog = (int) BACKLOG.in(settings);
        int valueBytes = (int) VALUE_BYTES.in(settings);
        Contest contest = new Contest((int) WARM_UP.in(settings), (int) Contest.ROUNDS.in(settings), Duration.ZERO);
        List<String> topics = List.of(server.name() + "-relayed", server.name() + "-bare");
        for (String topic : topics) {
            create(admin, topic);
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
                long records = recordsIn(admin, topics.get(i));
                long expected = results.get(i).totalOperations();
                if (records != expected) {
                    throw new IllegalStateException(topics.get(i) + " has " + records + " records, not " + expected);
                }
            }
            comparisons.add(server.name(), results.get(0), results.get(1));
        }
    }

    /** Returns once every partition answers. */
    private static void create(Admin admin, String topic) throws Exception {
        admin.createTopics(List.of(new NewTopic(topic, PARTITIONS, (short) 1)))
                .all()
                .get();
        for (int tries = 1; ; tries++) {
            try {
                recordsIn(admin, topic);
                return;
            } catch (ExecutionException e) {
                if (!(e.getCause() instanceof RetriableException) || tries == 100) {
                    throw e;
                }
                Thread.sleep(100);
            }
        }
    }

    private static long recordsIn(Admin admin, String topic) throws ExecutionException, InterruptedException {
        Map<TopicPartition, OffsetSpec> ends = IntStream.range(0, PARTITIONS)
                .boxed()
                .collect(toMap(partition -> new TopicPartition(topic, partition), partition -> OffsetSpec.latest()));
        return admin.listOffsets(ends).all().get().values().stream()
                .mapToLong(end -> end.offset())
                .sum();
    }
}
