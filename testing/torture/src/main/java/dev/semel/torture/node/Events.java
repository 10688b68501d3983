package dev.semel.torture.node;

import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.kafka.InboxConsumer;
import dev.semel.kafka.KafkaPublisher;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import javax.sql.DataSource;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The {@code kafka} scenario: a {@link Shop} whose orders each send an event, and a consumer that writes a second row
 * for each event. Every node has a relay and a consumer.
 */
public final class Events {
    public static final String TOPIC = "orders";
    public static final String GROUP = "billing";

    private static final Logger log = LoggerFactory.getLogger(Events.class);

    private Events() {}

    static Service start(Setup setup, Semel semel, JdbcStore store) {
        Shop.Writes send =
                setup.isProtected() ? throughOutbox(setup, semel, store) : directly(setup, store.dataSource());
        return new Shop(setup, semel, store, (connection, rows) -> {
            Effects.record(connection, rows);
            send.write(connection, rows);
        });
    }

    private static Shop.Writes throughOutbox(Setup setup, Semel semel, JdbcStore store) {
        Outbox outbox = Node.retryUntilStoreIsUp(() -> Outbox.create(store));
        OutboxRelay.builder(semel, outbox, KafkaPublisher.create(Map.of("bootstrap.servers", setup.downstream())))
                .lease(Timing.LEASE)
                .sendTimeout(Duration.ofSeconds(5))
                .retryBlockedAfter(Duration.ofSeconds(1))
                .start();

        Inbox.Builder inbox = Inbox.builder(semel, GROUP);
        Inbox<ConsumerRecord<String, String>> billing = setup.number() == 0
                ? inbox.handleEach((connection, event) -> bill(connection, List.of(event)))
                : inbox.handleBatch(Events::bill);
        InboxConsumer.builder(billing, consumerSettings(setup), new StringDeserializer(), new StringDeserializer())
                .topics(TOPIC)
                .backOff(Duration.ofMillis(20), Duration.ofMillis(500))
                .start();

        return (connection, rows) -> outbox.addAll(
                connection,
                rows.stream()
                        .map(row -> OutboxMessage.of(TOPIC, key(row), value(row)))
                        .toList());
    }

    /** Without Semel: a plain producer inside the transaction, and a consumer that commits offsets after its rows. */
    private static Shop.Writes directly(Setup setup, DataSource database) {
        Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", setup.downstream()), new StringSerializer(), new StringSerializer());
        Map<String, Object> settings = consumerSettings(setup);
        settings.putAll(Map.of("group.id", GROUP, "auto.offset.reset", "earliest", "auto.commit.interval.ms", 200));
        Consumer<String, String> consumer =
                new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
        new Thread(() -> consume(consumer, database), "consumer").start();
        return (connection, rows) ->
                rows.forEach(row -> producer.send(new ProducerRecord<>(TOPIC, key(row), value(row))));
    }

    private static void consume(Consumer<String, String> consumer, DataSource database) {
        consumer.subscribe(List.of(TOPIC));
        while (true) {
            var polled = consumer.poll(Duration.ofMillis(100));
            for (TopicPartition partition : polled.partitions()) {
                List<ConsumerRecord<String, String>> events = polled.records(partition);
                try (Connection connection = database.getConnection()) {
                    bill(connection, events);
                } catch (SQLException e) {
                    log.warn("Reading {} again: {}", partition, e.getMessage());
                    consumer.seek(partition, events.get(0).offset());
                }
            }
        }
    }

    /** A session is about as short as the lease, so that a frozen node loses its partitions. */
    private static Map<String, Object> consumerSettings(Setup setup) {
        return new HashMap<>(Map.of(
                "bootstrap.servers",
                setup.downstream(),
                "group.protocol",
                "classic",
                "session.timeout.ms",
                1_500,
                "heartbeat.interval.ms",
                200));
    }

    private static void bill(Connection connection, List<ConsumerRecord<String, String>> events) throws SQLException {
        List<Effects.Row> rows = new ArrayList<>();
        for (ConsumerRecord<String, String> event : events) {
            String[] words = event.value().split(" ", 2);
            rows.add(new Effects.Row(Integer.parseInt(words[0]), 1, Long.parseLong(words[1])));
        }
        Effects.record(connection, rows);
        if (ThreadLocalRandom.current().nextInt(2_000) < Math.min(events.size(), 50)) {
            throw new SQLException("the handler failed after its writes");
        }
    }

    private static String key(Effects.Row row) {
        return "customer-" + row.order() % 100;
    }

    private static String value(Effects.Row row) {
        return row.order() + " " + row.receipt();
    }
}
