package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.tuple;

import dev.semel.jdbc.BlockedMessage;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.kafka.internal.publisher.PartitionAvailability;
import dev.semel.testing.KafkaBroker;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.Partitioner;
import org.apache.kafka.clients.producer.internals.BuiltInPartitioner;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

/** The relay on a cluster of its own, which loses one of its two brokers. */
class PartitionOutageTest {
    private static final Duration NEVER = Duration.ofDays(1);
    private static final String TOPIC = "orders";
    private static final String MIRRORED = "mirrored";
    private static final String HEALTHY = keyOf(0);
    private static final String LEADERLESS = keyOf(1);
    private static final String UNDER_REPLICATED = "m";

    public static final class ByLength implements Partitioner {
        @Override
        public int partition(String topic, Object key, byte[] bytes, Object value, byte[] content, Cluster cluster) {
            return bytes.length % cluster.partitionCountForTopic(topic);
        }

        @Override
        public void configure(Map<String, ?> settings) {}

        @Override
        public void close() {}
    }

    private static String keyOf(int partition) {
        String key = "k";
        while (BuiltInPartitioner.partitionForKey(key.getBytes(UTF_8), 2) != partition) {
            key += "k";
        }
        return key;
    }

    private static OutboxMessage message(String key, String value) {
        return OutboxMessage.of(UNDER_REPLICATED.equals(key) ? MIRRORED : TOPIC, key, value)
                .id(key + value);
    }

    @Test
    void aPartitionThatIsDownHoldsUpOnlyItsKeysWhichArriveInOrderOnceItIsBack() throws Exception {
        try (KafkaBroker first = KafkaBroker.start();
                KafkaBroker second = first.startAnother();
                Service service = Service.on("SQLITE")) {
            Map<String, Object> client = Map.of("bootstrap.servers", first.address());
            createTopics(client, first.id(), second.id());
            service.own(OutboxRelay.builder(service.semel, service.outbox(), KafkaPublisher.create(client))
                    .sendTimeout(NEVER)
                    .retryBlockedAfter(NEVER)
                    .start());
            service.publish(message(HEALTHY, "1"), message(LEADERLESS, "1"), message(UNDER_REPLICATED, "1"));
            eventually(() -> assertThat(service.outbox().backlog().messages()).isZero());

            // The cluster takes seconds to notice, so the first of these are in flight when the partitions go down.
            second.kill();
            for (String value : List.of("2", "3", "4")) {
                service.publish(message(LEADERLESS, value), message(UNDER_REPLICATED, value), message(HEALTHY, value));
            }
            eventually(() -> assertThat(service.outbox().blocked(null, 10).items())
                    .extracting(BlockedMessage::id, blocked -> blocked.reason().replaceAll(".* has |\\. .*", ""))
                    .containsExactly(
                            tuple(LEADERLESS + "2", "no leader"),
                            tuple(UNDER_REPLICATED + "2", "fewer replicas in sync than min.insync.replicas")));
            service.publish(message(HEALTHY, "5"), message(null, "a"), message(null, "b"), message(null, "c"));
            eventually(() -> assertThat(service.outbox().backlog().messages()).isEqualTo(6));
            assertThat(service.outbox().drop(LEADERLESS + "2")).isTrue();

            second.restart();

            eventually(() -> assertThat(service.outbox().backlog().messages()).isZero());
            assertThat(firstArrivals(client))
                    .isEqualTo(Map.of(
                            HEALTHY,
                            List.of("1", "2", "3", "4", "5"),
                            LEADERLESS,
                            List.of("1", "3", "4"),
                            UNDER_REPLICATED,
                            List.of("1", "2", "3", "4"),
                            "null",
                            List.of("a", "b", "c")));
        }
    }

    @Test
    void theApplicationsOwnPartitionerSaysWhichKeysAreAffected() {
        Node[] node = {new Node(1, "127.0.0.1", 1)};
        List<PartitionInfo> layout = List.of(
                new PartitionInfo(TOPIC, 0, node[0], node, node), new PartitionInfo(TOPIC, 1, null, node, node));
        PartitionAvailability partitions = new PartitionAvailability(
                Map.of("bootstrap.servers", "127.0.0.1:1", "partitioner.class", ByLength.class.getName()));

        for (int length = 1; length < 20; length++) {
            assertThat(partitions.predictPartition(
                            message("k".repeat(length), ""),
                            layout,
                            partitions.unavailable(layout).keySet()))
                    .isEqualTo(length % 2);
        }
    }

    private static void createTopics(Map<String, Object> client, int stays, int goes) {
        NewTopic topic = new NewTopic(TOPIC, Map.of(0, List.of(stays), 1, List.of(goes)));
        NewTopic mirrored =
                new NewTopic(MIRRORED, Map.of(0, List.of(stays, goes))).configs(Map.of("min.insync.replicas", "2"));
        try (Admin admin = Admin.create(client)) {
            Topic.join(admin.createTopics(List.of(topic, mirrored)).all());
        }
    }

    private static Map<String, List<String>> firstArrivals(Map<String, Object> client) {
        List<TopicPartition> all =
                List.of(new TopicPartition(TOPIC, 0), new TopicPartition(TOPIC, 1), new TopicPartition(MIRRORED, 0));
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (KafkaConsumer<String, String> reader =
                new KafkaConsumer<>(client, new StringDeserializer(), new StringDeserializer())) {
            reader.assign(all);
            reader.seekToBeginning(all);
            Map<TopicPartition, Long> ends = reader.endOffsets(all);
            while (all.stream().anyMatch(partition -> reader.position(partition) < ends.get(partition))) {
                reader.poll(Duration.ofMillis(50)).forEach(records::add);
            }
        }
        return records.stream()
                .map(record -> Map.entry(String.valueOf(record.key()), record.value()))
                .distinct()
                .collect(groupingBy(Map.Entry::getKey, mapping(Map.Entry::getValue, toList())));
    }
}
