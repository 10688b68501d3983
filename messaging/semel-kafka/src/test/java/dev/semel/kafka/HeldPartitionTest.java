package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static dev.semel.kafka.Service.consumer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Inbox;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Records that the topic deleted unread, and records that the inbox may have forgotten. */
class HeldPartitionTest {
    private final Service service = Service.on("SQLITE");

    @AfterEach
    void close() {
        service.close();
    }

    /** The stall that says this. It fails at once if the consumer goes on to the given effect instead. */
    private Stall awaitStall(InboxConsumer consumer, String cause, String tooFar) throws Exception {
        Eventually.await()
                .until(() -> consumer.stalls().toString().contains(cause)
                        || service.effects().contains(tooFar));
        assertThat(service.effects()).doesNotContain(tooFar);
        return consumer.stalls().get(0);
    }

    private static ProducerRecord<String, String> aged(Topic topic, String id, Duration age) {
        long timestamp = System.currentTimeMillis() - age.toMillis();
        return IdempotentProducer.withId(id, new ProducerRecord<>(topic.name(), 0, timestamp, "key", id));
    }

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void recordsThatRetentionDeletesBehindAPoisonRecordStallThePartitionUntilTheGapIsSkipped(String protocol)
            throws Exception {
        Topic topic = Topic.create(2);
        topic.send(0, "a0");
        AtomicBoolean broken = new AtomicBoolean(true);
        Inbox<ConsumerRecord<String, String>> inbox = service.inbox((connection, value) -> {
            if (broken.get()) {
                throw new IOException("poison");
            }
        });
        InboxConsumer consumer = service.own(
                consumer(inbox, topic, "group.protocol", protocol).maxTries(1).start());
        eventually(() -> assertThat(consumer.stalls()).singleElement().matches(Stall::isGivenUp));
        consumer.close();
        topic.send(0, "a1", "a2", "a3");
        topic.deleteBefore(0, 3);
        broken.set(false);

        InboxConsumer next =
                service.own(consumer(inbox, topic, "group.protocol", protocol).start());

        Stall gap = awaitStall(next, "offsets 0 to 2", "a3");
        next.retry();
        topic.send(0, "a4");
        topic.send(1, "b0");
        eventually(() -> assertThat(service.effects()).containsExactly("b0"));
        assertThat(gap.isGivenUp()).isTrue();
        next.skip(gap);
        eventually(() -> assertThat(service.effects()).containsExactly("b0", "a3", "a4"));
        assertThat(next.stalls()).isEmpty();
    }

    @Test
    void aRunningConsumerNamesTheGapThatOpenedWhileItsPartitionWasPaused() throws Exception {
        Topic topic = Topic.create(1);
        topic.send(0, "a0");
        AtomicBoolean broken = new AtomicBoolean(true);
        InboxConsumer consumer = service.own(consumer(
                        service.inbox((connection, value) -> {
                            if (broken.get()) {
                                throw new IOException("poison");
                            }
                        }),
                        topic,
                        "max.partition.fetch.bytes",
                        "1",
                        "max.poll.records",
                        "1")
                .maxTries(1)
                .start());
        eventually(() -> assertThat(consumer.stalls()).singleElement().matches(Stall::isGivenUp));
        List.of("a1", "a2", "a3", "a4").forEach(id -> topic.send(0, id));
        topic.deleteBefore(0, 4);
        broken.set(false);

        consumer.retry();

        assertThat(awaitStall(consumer, " to 3 ", "a4").partition()).isEqualTo(new TopicPartition(topic.name(), 0));
        assertThat(service.effects()).startsWith("a0");
    }

    @Test
    void theMarkerOfATransactionIsNoGap() throws Exception {
        Topic topic = Topic.create(1);
        try (Producer<String, String> producer = Topic.plainProducer("transactional.id", topic.name())) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(topic.event(0, "a"));
            producer.commitTransaction();
        }
        try (InboxConsumer first = consumer(service.inbox(), topic).start()) {
            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(2));
        }
        topic.deleteBefore(0, 2);
        topic.send(0, "b");

        service.own(consumer(service.inbox(), topic).start());

        eventually(() -> assertThat(service.effects()).containsExactly("a", "b"));
    }

    @Test
    void aNewGroupHandlesATopicThatIsOlderThanItsRetentionAcrossARestartAndARewind() throws Exception {
        Topic topic = Topic.create(1, Map.of("retention.ms", "-1"));
        Duration old = Duration.ofDays(400);
        topic.send(List.of(aged(topic, "a", old), topic.event(0, "b"), aged(topic, "c", old)));
        try (InboxConsumer first = consumer(service.inbox(), topic).start()) {
            Eventually.await().until(() -> !first.stalls().isEmpty() || topic.committed(service.group) == 3);
            assertThat(service.effects()).containsExactly("a", "b", "c");
        }
        rewind(topic);
        topic.send(List.of(aged(topic, "d", old)));

        service.own(consumer(service.inbox(), topic).start());

        eventually(() -> assertThat(service.effects()).containsExactly("a", "b", "c", "d"));
    }

    @Test
    void anOldRecordWaitsForAStoreThatCannotSayWhatItHasForgotten() throws Exception {
        Topic topic = Topic.create(1, Map.of("retention.ms", "-1"));
        topic.send(List.of(aged(topic, "a", Duration.ofDays(400)), topic.event(0, "b")));
        Inbox<ConsumerRecord<String, String>> inbox = service.inbox();
        service.execute("ALTER TABLE semel_counters RENAME TO away");
        InboxConsumer consumer = service.own(consumer(inbox, topic).start());
        assertThat(awaitStall(consumer, "waits for the store", "b").isGivenUp()).isFalse();

        service.execute("ALTER TABLE away RENAME TO semel_counters");

        eventually(() -> assertThat(service.effects()).containsExactly("a", "b"));
        assertThat(consumer.stalls()).isEmpty();
    }

    private void rewind(Topic topic) {
        Topic.join(Broker.admin()
                .alterConsumerGroupOffsets(
                        service.group, Map.of(new TopicPartition(topic.name(), 0), new OffsetAndMetadata(0)))
                .all());
    }

    @Test
    void aRewindPastTheInboxsMemoryHandlesNothingTwiceAndSendsNoDeadLetter() throws Exception {
        Topic topic = Topic.create(1, Map.of("retention.ms", "-1"));
        Topic dead = Topic.create(1);
        Duration old = Duration.ofDays(15);
        topic.send(List.of(aged(topic, "a", old), aged(topic, "b", old)));
        try (InboxConsumer first = consumer(service.inbox(), topic).start()) {
            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(2));
        }
        service.execute("DELETE FROM semel_records");
        // As if the inbox had been at work for years.
        service.execute("UPDATE semel_counters SET total = 0 WHERE CAST(name AS TEXT) LIKE 'inbox:%:since'");
        topic.send(List.of(aged(topic, "c", Duration.ofDays(13))));
        rewind(topic);

        InboxConsumer consumer = service.own(
                consumer(service.inbox(), topic).deadLetterTopic(dead.name()).start());

        Stall stall = awaitStall(consumer, "older than", "c");
        assertThat(stall.offset()).isZero();
        consumer.skip(stall);
        eventually(() -> assertThat(service.effects()).containsExactly("a", "b", "c"));
        assertThat(dead.size()).isZero();

        topic.send(List.of(topic.event(0, "d"), aged(topic, "e", old), topic.event(0, "f")));
        assertThat(awaitStall(consumer, "older than", "f").offset()).isEqualTo(4);
        eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(4));
    }

    @ParameterizedTest
    @ValueSource(strings = {"latest", "by_duration:PT1H"})
    void aNewGroupStartsWhereItsSettingSays(String policy) throws Exception {
        Topic topic = Topic.create(1);
        topic.send(List.of(aged(topic, "a", Duration.ofHours(2))));
        service.own(
                consumer(service.inbox(), topic, "auto.offset.reset", policy).start());
        eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(1));

        topic.send(0, "b");

        eventually(() -> assertThat(service.effects()).containsExactly("b"));
    }
}
