package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static dev.semel.kafka.Service.consumer;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.semel.Inbox;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The consumer when no record fails. */
class ConsumerTest {
    private final Service service = Service.on("SQLITE");

    @AfterEach
    void close() {
        service.close();
    }

    private void consume(InboxConsumer.Builder<String, String> consumer, Topic topic, long upTo) {
        try (InboxConsumer running = consumer.start()) {
            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(upTo));
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void eventsThatShareARecordKeyAreAllHandledAndOneIdTwiceInABatchOnce(String protocol) throws Exception {
        Topic topic = Topic.create(1);
        topic.send(0, "a", "b", "a", "c");

        consume(consumer(service.inbox(), topic, "group.protocol", protocol), topic, 4);

        assertThat(service.effects()).containsExactly("a", "b", "c");
    }

    @Test
    void twoGroupsEachHandleEveryEventOnce() throws Exception {
        Topic topic = Topic.create(1);
        topic.send(0, "a", "b", "a");
        String other = service.group + "-other";
        Inbox<ConsumerRecord<String, String>> second = Inbox.builder(service.semel, other)
                .handleEach((connection, record) -> Service.write(connection, "other " + record.value()));
        service.own(consumer(second, topic).start());

        consume(consumer(service.inbox(), topic), topic, 3);

        eventually(() -> assertThat(topic.committed(other)).isEqualTo(3));
        assertThat(service.effects()).containsExactlyInAnyOrder("a", "b", "other a", "other b");
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void newEventsAtTheReusedOffsetsOfARecreatedTopicAreHandled(boolean byOffset) throws Exception {
        IdSource<String, String> ids = byOffset ? IdSource.offset() : IdSource.standard();
        Topic topic = Topic.create(1);
        topic.send(0, "a", "b");
        consume(consumer(service.inbox(), topic).ids(ids), topic, 2);
        topic.delete();
        eventually(() -> assertThat(topic.committed(service.group)).isZero());
        topic.make(1, Map.of()).send(0, "c", "d", "e");

        consume(consumer(service.inbox(), topic).ids(ids), topic, 3);

        assertThat(service.effects()).containsExactly("a", "b", "c", "d", "e");
    }

    @Test
    void theRecordsOfAnAbortedTransactionAreNotHandled() throws Exception {
        Topic topic = Topic.create(1);
        try (Producer<String, String> producer = Topic.plainProducer("transactional.id", topic.name())) {
            producer.initTransactions();
            producer.beginTransaction();
            Topic.join(producer.send(topic.event(0, "aborted")));
            producer.abortTransaction();
        }
        topic.send(0, "kept");

        service.own(consumer(service.inbox(), topic).start());

        eventually(() -> assertThat(service.effects()).containsExactly("kept"));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void closingWaitsForTheRunningHandlerAndCommitsItsOffset(String protocol) throws Exception {
        Topic topic = Topic.create(1);
        topic.send(0, "a");
        CountDownLatch running = new CountDownLatch(1);
        Thread closer = Thread.currentThread();
        AtomicBoolean closing = new AtomicBoolean();
        InboxConsumer consumer = consumer(
                        service.inbox((connection, value) -> {
                            running.countDown();
                            Eventually.await().until(() -> closing.get() && closer.getState() == Thread.State.WAITING);
                        }),
                        topic,
                        "group.protocol",
                        protocol)
                .start();
        running.await();

        closing.set(true);
        consumer.close();

        assertThat(service.effects()).containsExactly("a");
        assertThat(topic.committed(service.group)).isEqualTo(1);
        assertThat(consumer.stopped()).isCompleted();
    }

    @ParameterizedTest
    @CsvSource({
        "enable.auto.commit,true",
        "isolation.level,read_uncommitted",
        "group.id,another",
        "auto.offset.reset,oldest"
    })
    void anUnsafeSettingIsRefusedByName(String name, String value) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> consumer(service.inbox(), Topic.unmade(), name, value))
                .withMessageContaining(name);
    }

    @Test
    void aConsumerMayNotReadItsOwnDeadLetters() {
        Topic topic = Topic.unmade();

        assertThatIllegalStateException()
                .isThrownBy(consumer(service.inbox(), topic).deadLetterTopic(topic.name())::start)
                .withMessageContaining("dead-letter");
    }
}
