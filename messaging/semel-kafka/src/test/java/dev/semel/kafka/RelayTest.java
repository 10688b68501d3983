package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.jdbc.BlockedMessage;
import dev.semel.jdbc.OutboxMessage;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The outbox's relay with a real broker. */
class RelayTest {
    private static final String LARGE = "1".repeat(5_000);

    private static List<BlockedMessage> blocked(Service service) {
        return service.outbox().blocked(null, 100).items();
    }

    private static List<String> valuesOf(String key, Topic topic) {
        return topic.records().stream()
                .filter(record -> key.equals(record.key()))
                .map(ConsumerRecord::value)
                .toList();
    }

    @Test
    void aMessageArrivesWithItsIdKeyAndHeadersAndIsThenDeleted() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            service.own(service.relay().start());

            service.publish(OutboxMessage.of(topic.name(), "張", null)
                    .id("order-1")
                    .header("trace", "a")
                    .header("trace", "b")
                    .header(IdSource.HEADER, "the ID of another message"));

            eventually(() -> assertThat(service.outbox().backlog().messages()).isZero());
            assertThat(topic.records()).singleElement().satisfies(record -> {
                assertThat(record.key()).isEqualTo("張");
                assertThat(record.value()).isNull();
                assertThat(record.headers())
                        .extracting(header -> header.key() + "=" + new String(header.value(), UTF_8))
                        .containsExactly("trace=a", "trace=b", "semel-id=order-1");
            });
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL,1000", "MYSQL,1000", "MARIADB,1000", "SQLITE,1000", "SQLITE,65536"})
    void aMessageThatTheBrokerFindsTooLargeBlocksOnlyItsKeyWhichArrivesInOrderAfterRepair(
            String database, String batchSize) throws Exception {
        try (Service service = Service.on(database)) {
            Topic topic = Topic.create(1, Map.of("max.message.bytes", "2000"));
            OutboxMessage large = OutboxMessage.of(topic.name(), "A", LARGE);
            service.publish(
                    large,
                    OutboxMessage.of(topic.name(), "A", "2"),
                    OutboxMessage.of(topic.name(), "B", "b"),
                    OutboxMessage.of(topic.name(), "A", "3"));
            // With small batches, the later messages are already queued behind the one that fails. Large ones are
            // split.
            service.own(service.relay("batch.size", batchSize)
                    .retryBlockedAfter(Duration.ofDays(1))
                    .start());

            eventually(() -> assertThat(topic.values()).contains("b"));
            assertThat(valuesOf("A", topic)).isEmpty();
            assertThat(blocked(service)).singleElement().satisfies(blocked -> {
                assertThat(blocked.id()).isEqualTo(large.id());
                assertThat(blocked.key()).asString(UTF_8).isEqualTo("A");
                assertThat(blocked.reason()).contains("RecordTooLarge");
            });

            topic.set("max.message.bytes", "100000");
            eventually(() -> assertThat(service.outbox().retry(large.id())).isFalse());

            eventually(() -> assertThat(service.outbox().backlog().messages()).isZero());
            assertThat(valuesOf("A", topic)).containsExactly(LARGE, "2", "3");
        }
    }

    @Test
    void aMessageThatTheClientFindsTooLargeBlocksOnlyItsKeyUntilItIsDropped() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            OutboxMessage large = OutboxMessage.of(topic.name(), "A", LARGE);
            service.publish(large, OutboxMessage.of(topic.name(), "A", "2"), OutboxMessage.of(topic.name(), "B", "b"));
            service.own(service.relay("max.request.size", "2000").start());

            eventually(() -> assertThat(blocked(service)).hasSize(1));
            eventually(() -> assertThat(topic.values()).containsExactly("b"));
            assertThat(service.outbox().drop(large.id())).isTrue();

            eventually(() -> assertThat(topic.values()).containsExactly("b", "2"));
        }
    }

    @Test
    void anInvalidRecordDoesNotTakeTheRestOfItsBatchWithIt() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic compacted = Topic.create(1, Map.of("cleanup.policy", "compact"));
            OutboxMessage keyless = OutboxMessage.of(compacted.name(), null, "invalid");
            service.publish(
                    OutboxMessage.of(compacted.name(), "A", "1"),
                    keyless,
                    OutboxMessage.of(compacted.name(), "A", "2"));
            service.own(service.relay("linger.ms", "100").start());

            eventually(() -> assertThat(compacted.values()).containsExactly("1", "2"));
            assertThat(blocked(service)).extracting(BlockedMessage::id).containsExactly(keyless.id());
        }
    }

    @Test
    void messagesForAnUnknownTopicAreBlockedAndLeaveByThemselvesOnceItExists() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic missing = Topic.unmade();
            Topic healthy = Topic.create(1);
            service.publish(
                    OutboxMessage.of(missing.name(), "A", "1"),
                    OutboxMessage.of(missing.name(), "A", "2"),
                    OutboxMessage.of("not/a/topic", "A", "3"),
                    OutboxMessage.of(healthy.name(), "A", "fine"));
            service.own(
                    service.relay().retryBlockedAfter(Duration.ofMillis(200)).start());

            eventually(() -> assertThat(blocked(service))
                    .extracting(BlockedMessage::reason)
                    .satisfiesExactly(
                            reason -> assertThat(reason).contains("does not exist"),
                            reason -> assertThat(reason).contains("InvalidTopic")));
            eventually(() -> assertThat(healthy.values()).containsExactly("fine"));
            missing.make(1, Map.of());

            eventually(() -> assertThat(missing.values()).containsExactly("1", "2"));
        }
    }

    @Test
    void aBrokerThatDoesNotAnswerMakesNoMessageUnsendable() throws Exception {
        try (ServerSocket silent = new ServerSocket(0, 50, InetAddress.getLoopbackAddress())) {
            KafkaPublisher publisher =
                    KafkaPublisher.create(Map.of("bootstrap.servers", "127.0.0.1:" + silent.getLocalPort()));
            // For longer than an unknown topic is given.
            Eventually.await().during(Duration.ofMillis(2_500)).untilAsserted(() -> {
                publisher.reset();
                assertThatThrownBy(publisher
                                .send(List.of(OutboxMessage.of("orders", "A", "1")))
                                .get(0)::join)
                        .hasCauseInstanceOf(org.apache.kafka.common.errors.TimeoutException.class);
            });
            publisher.close();
        }
    }
}
