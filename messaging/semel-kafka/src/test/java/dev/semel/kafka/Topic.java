package dev.semel.kafka;

import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.admin.OffsetSpec;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** A topic that one test has to itself. */
record Topic(String name) {
    static Topic create(int partitions) {
        return create(partitions, Map.of());
    }

    static Topic create(int partitions, Map<String, String> settings) {
        return unmade().make(partitions, settings);
    }

    static Topic unmade() {
        return new Topic("t-" + UUID.randomUUID());
    }

    static Map<String, Object> client(String... more) {
        Map<String, Object> settings = new HashMap<>(Map.of("bootstrap.servers", Broker.address()));
        for (int i = 0; i < more.length; i += 2) {
            settings.put(more[i], more[i + 1]);
        }
        return settings;
    }

    static Producer<String, String> plainProducer(String... settings) {
        return new KafkaProducer<>(client(settings), new StringSerializer(), new StringSerializer());
    }

    Topic make(int partitions, Map<String, String> settings) {
        join(Broker.admin()
                .createTopics(List.of(new NewTopic(name, partitions, (short) 1).configs(settings)))
                .all());
        // A first batch that arrives before its partition is ready can be overtaken by the second.
        Eventually.await().ignoreExceptions().until(() -> ends().size() == partitions);
        return this;
    }

    void delete() {
        join(Broker.admin().deleteTopics(List.of(name)).all());
    }

    void set(String setting, String value) {
        AlterConfigOp change = new AlterConfigOp(new ConfigEntry(setting, value), AlterConfigOp.OpType.SET);
        join(Broker.admin()
                .incrementalAlterConfigs(Map.of(new ConfigResource(ConfigResource.Type.TOPIC, name), List.of(change)))
                .all());
    }

    /** What retention does. */
    void deleteBefore(int partition, long offset) {
        join(Broker.admin()
                .deleteRecords(Map.of(new TopicPartition(name, partition), RecordsToDelete.beforeOffset(offset)))
                .all());
    }

    /** A record whose value is its message ID. */
    ProducerRecord<String, String> event(int partition, String id) {
        return IdempotentProducer.withId(id, new ProducerRecord<>(name, partition, "key", id));
    }

    void send(int partition, String... ids) {
        send(Stream.of(ids).map(id -> event(partition, id)).toList());
    }

    void send(List<ProducerRecord<String, String>> records) {
        try (Producer<String, String> producer = plainProducer()) {
            records.stream().map(producer::send).toList().forEach(Topic::join);
        }
    }

    /** How many records it has. */
    long size() {
        return ends().values().stream().mapToLong(end -> end).sum();
    }

    private Map<TopicPartition, Long> ends() {
        Map<TopicPartition, OffsetSpec> wanted = new HashMap<>();
        join(Broker.admin().describeTopics(List.of(name)).allTopicNames())
                .get(name)
                .partitions()
                .forEach(info -> wanted.put(new TopicPartition(name, info.partition()), OffsetSpec.latest()));
        Map<TopicPartition, Long> ends = new HashMap<>();
        join(Broker.admin().listOffsets(wanted).all()).forEach((partition, end) -> ends.put(partition, end.offset()));
        return ends;
    }

    /** All that it holds now. */
    List<ConsumerRecord<String, String>> records() {
        Map<TopicPartition, Long> ends = ends();
        List<ConsumerRecord<String, String>> records = new ArrayList<>();
        try (KafkaConsumer<String, String> reader = new KafkaConsumer<>(
                client("fetch.max.wait.ms", "10"), new StringDeserializer(), new StringDeserializer())) {
            reader.assign(ends.keySet());
            reader.seekToBeginning(ends.keySet());
            while (ends.keySet().stream().anyMatch(partition -> reader.position(partition) < ends.get(partition))) {
                reader.poll(Duration.ofMillis(50)).forEach(records::add);
            }
        }
        return records;
    }

    List<String> values() {
        return records().stream().map(ConsumerRecord::value).toList();
    }

    /** The sum of a group's committed offsets. */
    long committed(String group) {
        return join(Broker.admin().listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()).entrySet().stream()
                .filter(entry -> entry.getKey().topic().equals(name) && entry.getValue() != null)
                .mapToLong(entry -> entry.getValue().offset())
                .sum();
    }

    static <T> T join(Future<T> future) {
        try {
            return future.get(2, TimeUnit.MINUTES);
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }
}
