package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Inbox;
import java.io.IOException;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions that are paused, parked, dropped from memory and moved at random. A key is PARTITION/NUMBER. */
class StallFuzzTest {
    private static final int PARTITIONS = 48;
    private static final int RECORDS = 480;
    private static final int LARGER_THAN_A_SHARE = 400_000;

    private static Map<String, List<String>> byPartition(List<String> keys) {
        return keys.stream().collect(Collectors.groupingBy(key -> key.substring(0, key.indexOf('/'))));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void everyRecordIsHandledOnceAndInOrderOrIsADeadLetter(String protocol) throws Exception {
        long seed = Long.getLong("seed", 7);
        Random random = new Random(seed);
        Topic topic = Topic.create(PARTITIONS);
        Topic dead = Topic.create(1);
        List<ProducerRecord<String, String>> records = new ArrayList<>();
        List<String> good = new ArrayList<>();
        List<String> poison = new ArrayList<>();
        Map<String, Integer> outages = new ConcurrentHashMap<>();
        for (int n = 0; n < RECORDS; n++) {
            int partition = random.nextInt(PARTITIONS);
            String key = partition + "/" + n;
            String value = "x".repeat(random.nextInt(10) == 0 ? LARGER_THAN_A_SHARE : 10);
            records.add(IdempotentProducer.withId(key, new ProducerRecord<>(topic.name(), partition, key, value)));
            (random.nextInt(15) == 0 ? poison : good).add(key);
            outages.put(key, random.nextInt(30) == 0 ? 2 : 0);
        }
        try (Service service = Service.on("SQLITE")) {
            Inbox<ConsumerRecord<String, String>> inbox = Inbox.builder(service.semel, service.group)
                    .handleEach((connection, record) -> {
                        if (outages.merge(record.key(), -1, Integer::sum) >= 0) {
                            throw new SQLException("the database is restarting", "57P03");
                        }
                        if (poison.contains(record.key())) {
                            throw new IOException("poison");
                        }
                        Service.write(connection, record.key());
                    });
            InboxConsumer.Builder<String, String> consumer = Service.consumer(inbox, topic, "group.protocol", protocol)
                    .maxTries(2)
                    .deadLetterTopic(dead.name());
            topic.send(records.subList(0, RECORDS / 2));
            service.own(consumer.start());
            eventually(() -> assertThat(service.effects()).isNotEmpty());
            try (InboxConsumer visitor = consumer.start()) {
                topic.send(records.subList(RECORDS / 2, RECORDS));
                eventually(
                        () -> assertThat(service.effects()).as("seed %d", seed).hasSizeGreaterThan(RECORDS / 2));
            }

            eventually(() -> assertThat(topic.committed(service.group))
                    .as("seed %d", seed)
                    .isEqualTo(RECORDS));
            assertThat(byPartition(service.effects())).as("seed %d", seed).isEqualTo(byPartition(good));
            assertThat(dead.records().stream().map(ConsumerRecord::key).distinct())
                    .as("seed %d", seed)
                    .containsExactlyInAnyOrderElementsOf(poison);
        }
    }
}
