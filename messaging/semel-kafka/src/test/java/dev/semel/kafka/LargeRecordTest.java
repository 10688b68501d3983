package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Inbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import java.io.IOException;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LargeRecordTest {
    private static final Map<String, String> ROOMY = Map.of("max.message.bytes", "10000000");
    private static final int PARTITIONS = 200;
    private static final int RECORDS_EACH = 4;

    @ParameterizedTest
    @ValueSource(ints = {2 << 20, (8 << 20) - 200})
    void anOutboxMessageThatItsTopicAllowsIsSent(int size) throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1, ROOMY);
            service.publish(OutboxMessage.ofBytes(topic.name(), null, new byte[size]));

            service.own(service.relay().start());

            Eventually.await().until(service.outbox()::backlog, backlog -> backlog.messages() == backlog.blocked());
            assertThat(service.outbox().blocked(null, 1).items()).isEmpty();
            assertThat(topic.size()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aDeadLetterThatItsTopicAllowsIsSentWhateverLimitTheSettingsHaveForOtherProducers(boolean limited) {
        try (Service service = Service.on("SQLITE");
                Producer<String, String> producer = Topic.plainProducer("max.request.size", "10000000")) {
            Topic topic = Topic.create(1, ROOMY);
            Topic dead = Topic.create(1, ROOMY);
            Topic.join(producer.send(
                    IdempotentProducer.withId("a", new ProducerRecord<>(topic.name(), "x".repeat(2 << 20)))));
            Inbox<ConsumerRecord<String, String>> failing = Inbox.builder(service.semel, service.group)
                    .handleEach((connection, record) -> {
                        throw new IOException("poison");
                    });
            String[] settings = limited ? new String[] {"max.request.size", "1048576"} : new String[0];

            InboxConsumer consumer = service.own(Service.consumer(failing, topic, settings)
                    .maxTries(1)
                    .deadLetterTopic(dead.name())
                    .start());

            Eventually.await()
                    .until(() -> topic.committed(service.group) == 1
                            || consumer.stalls().stream()
                                    .anyMatch(stall -> String.valueOf(
                                                    stall.cause().getCause())
                                            .contains("TooLarge")));
            assertThat(dead.size()).isEqualTo(1);
        }
    }

    @Test
    void twoHundredStalledPartitionsOfAMegabyteFitASmallHeapAndAllRecover() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(PARTITIONS);
            service.own(topic::delete);
            String value = "x".repeat(250_000);
            try (Producer<String, String> producer = Topic.plainProducer()) {
                for (int n = 0; n < PARTITIONS * RECORDS_EACH; n++) {
                    String id = n % PARTITIONS + "/" + n / PARTITIONS;
                    producer.send(IdempotentProducer.withId(
                            id, new ProducerRecord<>(topic.name(), n % PARTITIONS, id, value)));
                }
            }
            Child consumer = service.own(ChildJvm.of(ReadOnlyForAWhile.class)
                    .options("-Xmx256m", "-XX:+ExitOnOutOfMemoryError")
                    .start(service.url, Broker.address(), topic.name(), service.group));

            assertThat(consumer.awaitLine("every partition has stalled, holding"))
                    .matches(".* \\d\\d MiB");

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(PARTITIONS * RECORDS_EACH));
            List<String> effects = service.effects();
            assertThat(effects).hasSize(PARTITIONS * RECORDS_EACH).doesNotHaveDuplicates();
            for (int p = 0; p < PARTITIONS; p++) {
                assertThat(effects).containsSubsequence(p + "/0", p + "/1", p + "/2", p + "/3");
            }
        }
    }

    /** A consumer whose database takes no write until all its partitions have stalled. */
    static final class ReadOnlyForAWhile {
        private ReadOnlyForAWhile() {}

        public static void main(String[] arguments) throws Exception {
            Service service = new Service(arguments[0]);
            AtomicBoolean readOnly = new AtomicBoolean(true);
            Inbox<ConsumerRecord<String, String>> inbox = Inbox.builder(service.semel, arguments[3])
                    .handleEach((connection, record) -> {
                        if (readOnly.get()) {
                            throw new SQLException("cannot execute INSERT in a read-only transaction", "25006");
                        }
                        Service.write(connection, record.key());
                    });
            InboxConsumer consumer = InboxConsumer.builder(
                            inbox,
                            // So that the client is left with part of each fetch, as it is with small records.
                            Map.of("bootstrap.servers", arguments[1], "max.poll.records", 3),
                            new StringDeserializer(),
                            new StringDeserializer())
                    .topics(arguments[2])
                    .start();
            eventually(() -> assertThat(consumer.stalls()).hasSize(PARTITIONS));
            System.gc();
            long used =
                    Runtime.getRuntime().totalMemory() - Runtime.getRuntime().freeMemory();
            System.out.println("every partition has stalled, holding " + (used >> 20) + " MiB");
            readOnly.set(false);
        }
    }
}
