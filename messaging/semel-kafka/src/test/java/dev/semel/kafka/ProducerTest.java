package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static dev.semel.kafka.Service.consumer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RoundRobinPartitioner;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProducerTest {
    private static Producer<String, String> producer(String... settings) {
        return IdempotentProducer.create(Topic.client(settings), new StringSerializer(), new StringSerializer());
    }

    @Test
    void kafkasIdempotentProducerDuplicatesAcrossARestartAndSemelRemovesTheCopy() throws Exception {
        try (Service plain = Service.on("SQLITE");
                Service guarded = Service.on("SQLITE")) {
            Topic without = Topic.create(1);
            Topic with = Topic.create(1);
            for (int life = 0; life < 2; life++) {
                try (Producer<String, String> kafka = Topic.plainProducer("enable.idempotence", "true");
                        Producer<String, String> semel = producer()) {
                    Topic.join(kafka.send(new ProducerRecord<>(without.name(), "order-1", "paid")));
                    Topic.join(semel.send(IdempotentProducer.withId(
                            "order-1-paid", new ProducerRecord<>(with.name(), "order-1", "paid"))));
                }
            }

            plain.own(consumer(plain.inbox(), without).ids(IdSource.offset()).start());
            guarded.own(consumer(guarded.inbox(), with).start());

            eventually(() -> assertThat(without.committed(plain.group) + with.committed(guarded.group))
                    .isEqualTo(4));
            assertThat(plain.effects()).containsExactly("paid", "paid");
            assertThat(guarded.effects()).containsExactly("paid");
        }
    }

    @Test
    void eachRecordGetsAnIdOfItsOwnAndKeepsTheOneThatItHas() {
        Topic topic = Topic.create(1);
        ProducerRecord<String, String> twice = new ProducerRecord<>(topic.name(), "twice");
        ProducerRecord<String, String> cloudEvent = new ProducerRecord<>(topic.name(), "event");
        cloudEvent.headers().add("ce_id", "1".getBytes(UTF_8)).add("ce_source", "/shop".getBytes(UTF_8));
        ProducerRecord<String, String> sealed = new ProducerRecord<>(topic.name(), "sealed");
        ProducerRecord<String, String> debezium = new ProducerRecord<>(topic.name(), "change");
        debezium.headers().add("id", "pay-1".getBytes(UTF_8));
        topic.send(List.of(sealed));

        try (Producer<String, String> producer = producer()) {
            Stream.of(twice, twice, sealed, debezium, cloudEvent, topic.event(0, "mine"))
                    .forEach(producer::send);
        }

        List<String> ids = topic.records().stream()
                .skip(1)
                .map(IdSource.<String, String>standard()::idOf)
                .toList();
        assertThat(UUID.fromString(ids.get(0)).version()).isEqualTo(7);
        assertThat(ids.get(1)).isEqualTo(ids.get(0));
        assertThat(ids.get(2)).isNotNull().isNotEqualTo(ids.get(0));
        assertThat(ids).endsWith("pay-1", "ce:5:/shop:1", "mine");
    }

    @Test
    void aBlankIdIsRefusedRatherThanReplaced() {
        ProducerRecord<String, String> record = new ProducerRecord<>("orders", "paid");
        record.headers().add(IdSource.HEADER, " ".getBytes(UTF_8));
        try (Producer<String, String> producer = producer()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> producer.send(record))
                    .withMessageContaining("blank");
        }
        assertThatIllegalArgumentException().isThrownBy(() -> IdempotentProducer.withId("", record));
    }

    @ParameterizedTest
    @CsvSource({"acks,1", "acks,0", "retries,0", "enable.idempotence,FALSE"})
    void aSettingThatWouldUndoIdempotenceIsRefusedByName(String name, String value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> producer(name, value))
                .withMessageContaining(name);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KafkaPublisher.create(Topic.client(name, value)))
                .withMessageContaining(name);
    }

    @ParameterizedTest
    @CsvSource({"acks,1", "retries,0"})
    void leftToItselfKafkaTurnsIdempotenceOffWithoutAWord(String name, String value) {
        ProducerConfig config = new ProducerConfig(Map.of(
                "bootstrap.servers",
                "127.0.0.1:1",
                "key.serializer",
                StringSerializer.class,
                "value.serializer",
                StringSerializer.class,
                name,
                value));

        assertThat(config.getBoolean("enable.idempotence")).isFalse();
    }

    @Test
    void tooManyRequestsInFlightAreRefused() {
        assertThatThrownBy(() -> producer("max.in.flight.requests.per.connection", "6"))
                .isInstanceOf(ConfigException.class);
    }

    @Test
    void theRelayRefusesAPartitionerThatScattersAKey() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> KafkaPublisher.create(Map.of("partitioner.class", RoundRobinPartitioner.class)))
                .withMessageContaining("partitioner.class");
    }
}
