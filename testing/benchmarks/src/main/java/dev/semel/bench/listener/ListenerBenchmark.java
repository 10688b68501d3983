package dev.semel.bench.listener;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.bench.Benchmark;
import dev.semel.bench.Broker;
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
import dev.semel.bench.peers.SpringIntegration;
import dev.semel.bench.transactional.TransactionalContenders;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;

/** Transactional listeners of a Spring Boot application drain backlogs from a broker, and insert a row a message. */
public final class ListenerBenchmark implements Benchmark {

    private static final Option WARM_UP = new Option("warm-up-rounds", 5, 0, 1_000);
    private static final Option ROUNDS = new Option("rounds", 7, 1, 1_000);
    private static final Option STORED = new Option("stored", 50_000, 0, 100_000_000);
    private static final Option BACKLOG = new Option("backlog", 3_000, 20, 1_000_000);
    private static final Option LARGE_BYTES = new Option("large-bytes", 100_000, 1, 1_000_000);

    private static final List<String> LISTENERS =
            List.of(Billing.EACH, Billing.EACH_WITH_PEER, Billing.BATCH, Billing.BATCH_WITH_PEER);

    /** A row of the report. A slow form gets a part of the backlog, so that all turns are about as long. */
    private record Form(String name, String listener, String peerListener, int backlog, String value) {}

    @Override
    public String name() {
        return "listener";
    }

    @Override
    public String description() {
        return "@KafkaListener with @Idempotent on a real broker, against the same listeners with Spring Integration";
    }

    @Override
    public List<Option> options() {
        return List.of(WARM_UP, ROUNDS, STORED, BACKLOG, LARGE_BYTES, Network.LATENCY);
    }

    @Override
    public Report run(Settings settings) throws Exception {
        Comparisons comparisons = new Comparisons();
        try (Broker broker = new Broker();
                Producer<String, String> producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", broker.address()),
                        new StringSerializer(),
                        new StringSerializer())) {
            SqlServer.each(settings, server -> compare(server, broker, producer, settings, comparisons));
        }
        Report report = comparisons.report();
        report.note(String.format(
                Locale.ROOT,
                "One consumer drains a backlog from %d partitions. A small message has %d bytes, and a large one %,d."
                        + " A p99 is the time by which 99%% of a backlog was committed. The drivers have their defaults."
                        + " Only Semel stores a digest of each message. %d rounds to warm up, then %d measured.",
                Broker.PARTITIONS,
                Workload.RESULT.length(),
                LARGE_BYTES.in(settings),
                WARM_UP.in(settings),
                ROUNDS.in(settings)));
        return report;
    }

    private static List<Form> forms(Settings settings) {
        int backlog = (int) BACKLOG.in(settings);
        String small = Workload.RESULT;
        String large = "x".repeat((int) LARGE_BYTES.in(settings));
        return List.of(
                new Form("single, small", Billing.EACH, Billing.EACH_WITH_PEER, backlog / 4, small),
                new Form("single, large", Billing.EACH, Billing.EACH_WITH_PEER, backlog / 15, large),
                new Form("batch, small", Billing.BATCH, Billing.BATCH_WITH_PEER, backlog, small),
                new Form("batch, large", Billing.BATCH, Billing.BATCH_WITH_PEER, backlog / 10, large));
    }

    private static void compare(
            SqlServer server, Broker broker, Producer<String, String> producer, Settings settings, Comparisons into)
            throws Exception {
        long stored = STORED.in(settings);
        server.execute("CREATE TABLE invoices (id SERIAL PRIMARY KEY, order_id VARCHAR(36))");
        String peerTable = SpringIntegration.on(server, server.pool(1), Billing.PEER_PREFIX, stored, Billing.SEEN)
                .table();
        try (ConfigurableApplicationContext application = SpringApp.start(
                server,
                Billing.class,
                "database=" + server.name(),
                "spring.kafka.bootstrap-servers=" + broker.address(),
                "spring.kafka.consumer.auto-offset-reset=earliest",
                "spring.kafka.listener.auto-startup=false")) {
            store(stored, application.getBean(Semel.class));
            server.analyze("semel_records");
            Map<String, ListenerLoad> loads = new HashMap<>();
            for (String listener : LISTENERS) {
                String topic = application.getEnvironment().resolvePlaceholders(listener);
                broker.create(topic);
                loads.put(listener, new ListenerLoad(container(application, topic), producer, topic));
            }
            List<Form> forms = forms(settings);
            List<Contender> contenders = new ArrayList<>();
            for (Form form : forms) {
                contenders.add(contender("Semel", form, Objects.requireNonNull(loads.get(form.listener()))));
                contenders.add(contender(
                        SpringIntegration.NAME, form, Objects.requireNonNull(loads.get(form.peerListener()))));
            }
            Contest contest = settings.contest(WARM_UP.in(settings), ROUNDS.in(settings), Duration.ZERO);
            List<ContenderResult> results = contest.run(contenders);
            long bySemel = 0;
            long byPeer = 0;
            for (int i = 0; i < results.size(); i += 2) {
                bySemel += results.get(i).totalOperations();
                byPeer += results.get(i + 1).totalOperations();
                into.add(server.name(), results.get(i), results.get(i + 1));
            }
            server.expectRows("invoices", bySemel + byPeer);
            server.expectRows("semel_records WHERE completed", stored + bySemel);
            server.expectRows(peerTable, stored + byPeer);
        }
    }

    private static void store(long records, Semel semel) {
        Inbox<String> filler = Inbox.builder(semel, "each").handleBatch((connection, ids) -> {});
        for (long left = records; left > 0; left -= 1_000) {
            filler.receive(TransactionalContenders.randomKeys((int) Math.min(left, 1_000)).stream()
                    .map(id -> Delivery.of(id, id))
                    .toList());
        }
    }

    private static Contender contender(String name, Form form, ListenerLoad load) {
        return new Contender(name + ", " + form.name(), ignored -> load.drain(form.backlog(), form.value()));
    }

    @SuppressWarnings("unchecked") // Boot's deserializers give strings.
    private static AbstractMessageListenerContainer<String, String> container(
            ConfigurableApplicationContext application, String id) {
        return (AbstractMessageListenerContainer<String, String>) Objects.requireNonNull(
                application.getBean(KafkaListenerEndpointRegistry.class).getListenerContainer(id));
    }
}
