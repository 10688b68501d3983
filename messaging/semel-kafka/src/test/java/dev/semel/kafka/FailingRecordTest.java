package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static dev.semel.kafka.Service.consumer;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Inbox;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.kafka.internal.MessageIds;
import dev.semel.redis.RedisStore;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import dev.semel.testkit.FaultyStore;
import dev.semel.testkit.Relay;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Deserializer;
import org.junit.jupiter.api.Test;

class FailingRecordTest {
    private static Inbox.Handler<String> failingOn(String poison, AtomicInteger failuresLeft) {
        return (connection, value) -> {
            if (value.equals(poison) && failuresLeft.getAndDecrement() > 0) {
                throw new IOException("cannot handle " + value);
            }
        };
    }

    private static String header(ConsumerRecord<String, String> record, String name) {
        return MessageIds.header(record.headers(), name);
    }

    @Test
    void aPauseLongerThanThePollIntervalKeepsTheMembershipAndTheRecordIsThenHandled() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(2);
            topic.send(0, "a1");
            Duration pause = Duration.ofSeconds(4);
            InboxConsumer consumer = service.own(consumer(
                            service.inbox(failingOn("a1", new AtomicInteger(1))), topic, "max.poll.interval.ms", "3000")
                    .backOff(pause, pause)
                    .start());
            eventually(() -> assertThat(consumer.stalls()).hasSize(1));
            String member = memberOf(service.group);
            topic.send(0, "a2");
            topic.send(1, "b1");

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(3));
            assertThat(service.effects()).hasSize(3).containsSubsequence("a1", "a2");
            assertThat(memberOf(service.group)).isEqualTo(member);
        }
    }

    private static String memberOf(String group) {
        return Topic.join(Broker.admin().describeConsumerGroups(List.of(group)).all()).get(group).members().stream()
                .map(MemberDescription::consumerId)
                .collect(Collectors.joining());
    }

    @Test
    void withoutADeadLetterTopicARecordPausesItsPartitionAloneUntilItIsRetried() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(2);
            topic.send(0, "a1", "a2", "a3");
            AtomicInteger failuresLeft = new AtomicInteger(Integer.MAX_VALUE);
            InboxConsumer consumer = service.own(consumer(service.inbox(failingOn("a2", failuresLeft)), topic)
                    .maxTries(3)
                    .start());
            eventually(() -> assertThat(consumer.stalls()).singleElement().matches(Stall::isGivenUp));
            failuresLeft.set(0);
            topic.send(1, "b1");
            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(2));
            assertThat(service.effects()).containsExactly("a1", "b1");

            consumer.retry();

            eventually(() -> assertThat(service.effects()).containsExactly("a1", "b1", "a2", "a3"));
            eventually(() -> assertThat(consumer.stalls()).isEmpty());
        }
    }

    @Test
    void theOffsetWaitsForTheDeadLetterWhichIsNotMarkedDoneAndSoCanBeSentBack() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            Topic dead = Topic.create(1, Map.of("max.message.bytes", "100"));
            topic.send(0, "a1", "a2", "a3");
            AtomicInteger failuresLeft = new AtomicInteger(Integer.MAX_VALUE);
            InboxConsumer consumer = service.own(consumer(service.inbox(failingOn("a2", failuresLeft)), topic)
                    .maxTries(2)
                    .deadLetterTopic(dead.name())
                    .start());
            eventually(() -> assertThat(consumer.stalls().toString()).contains("dead letter could not be sent"));
            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(1));
            assertThat(service.effects()).containsExactly("a1");

            dead.set("max.message.bytes", "100000");

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(3));
            ConsumerRecord<String, String> letter = dead.records().get(0);
            assertThat(header(letter, "semel-dead-topic")).isEqualTo(topic.name());
            assertThat(header(letter, "semel-dead-offset")).isEqualTo("1");
            assertThat(header(letter, "semel-dead-reason")).contains("cannot handle a2");
            failuresLeft.set(0);
            topic.send(List.of(new ProducerRecord<>(topic.name(), 0, letter.key(), letter.value(), letter.headers())));
            eventually(() -> assertThat(service.effects()).containsExactly("a1", "a3", "a2"));
        }
    }

    @Test
    void aRecordWithoutAnIdOrUnreadableOrUnderAnothersIdIsADeadLetterAndNeverADuplicate() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            Topic dead = Topic.create(1);
            topic.send(List.of(
                    topic.event(0, "a"),
                    new ProducerRecord<>(topic.name(), "no ID"),
                    topic.event(0, "unreadable"),
                    IdempotentProducer.withId("a", new ProducerRecord<>(topic.name(), "key", "another event")),
                    topic.event(0, "b")));
            Deserializer<String> picky = (name, bytes) -> {
                String text = new String(bytes, UTF_8);
                return text.equals("unreadable") ? "" + Integer.parseInt(text) : text;
            };

            service.own(InboxConsumer.builder(service.inbox(), Topic.client(), picky, picky)
                    .topics(topic.name())
                    .maxTries(1)
                    .deadLetterTopic(dead.name())
                    .start());

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(5));
            assertThat(service.effects()).containsExactly("a", "b");
            assertThat(dead.values()).containsExactly("no ID", "unreadable", "another event");
        }
    }

    @Test
    void anOutageOfTheStoreSendsNothingToTheDeadLetterTopic() throws Exception {
        Database database = Server.POSTGRESQL.freshDatabase();
        try (Relay network = Relay.to(database.host(), database.port());
                Service service =
                        Service.on(database, url -> database.via(network.port()).jdbcUrl())) {
            Topic topic = Topic.create(1);
            Topic dead = Topic.create(1);
            topic.send(0, "a");
            AtomicInteger outages = new AtomicInteger(3);
            Inbox<ConsumerRecord<String, String>> inbox = service.inbox((connection, value) -> {
                int left = outages.getAndDecrement();
                if (left > 0) {
                    network.cut();
                    network.restore();
                }
                // The first is noticed by the handler, and the others at the commit.
                if (left == 3) {
                    Service.write(connection, "lost");
                }
            });

            service.own(consumer(inbox, topic)
                    .maxTries(1)
                    .deadLetterTopic(dead.name())
                    .start());

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(1));
            assertThat(dead.size()).isZero();
            assertThat(outages).hasValue(-1);
            eventually(() -> assertThat(service.effects()).containsExactly("a"));
        }
    }

    @Test
    void anErrorStopsTheConsumerWithTheRecordUncommitted() throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            topic.send(0, "a");

            InboxConsumer consumer = service.own(consumer(
                            service.inbox((connection, value) -> {
                                throw new LinkageError("a class is missing");
                            }),
                            topic)
                    .start());

            assertThatThrownBy(consumer.stopped().toCompletableFuture()::get).hasCauseInstanceOf(LinkageError.class);
            assertThat(topic.committed(service.group)).isZero();
            assertThat(service.effects()).isEmpty();
        }
    }

    @Test
    void onRedisARecordIsNeitherAcknowledgedNorADeadLetterWhileTheStoreIsDownOrItIsInDoubt() {
        String group = "g-" + UUID.randomUUID();
        Topic topic = Topic.create(1);
        Topic dead = Topic.create(1);
        topic.send(0, "a", "b", "a");
        List<String> mails = new CopyOnWriteArrayList<>();
        try (FaultyStore store = FaultyStore.around(RedisStore.builder(Server.REDIS.storeUrl())
                        .keyPrefix(group)
                        .build());
                Semel semel = Semel.builder(store).build()) {
            Inbox<ConsumerRecord<String, String>> inbox = Inbox.builder(semel, group)
                    .retention(Duration.ofMinutes(10))
                    .handleLeased((attempt, record) -> {
                        mails.add(record.value());
                        if (mails.size() == 1) {
                            throw new IOException("timed out");
                        }
                    });
            store.disconnect();
            try (InboxConsumer consumer = consumer(inbox, topic)
                    .maxTries(1)
                    .deadLetterTopic(dead.name())
                    .start()) {
                eventually(() -> assertThat(consumer.stalls().toString()).contains("StoreUnavailable"));
                store.restore();
                eventually(() -> assertThat(consumer.stalls().toString()).contains("InDoubt"));
                assertThat(topic.committed(group)).isZero();

                RecordInfo doubt =
                        semel.records().list(State.IN_DOUBT, null, 10).items().get(0);
                inbox.resolve(doubt.id(), Resolution.happened(null), "a test");

                eventually(() -> assertThat(topic.committed(group)).isEqualTo(3));
                assertThat(mails).containsExactly("a", "b");
                assertThat(dead.size()).isZero();
            }
        }
    }
}
