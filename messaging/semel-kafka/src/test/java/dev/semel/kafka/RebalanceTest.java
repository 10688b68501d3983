package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static dev.semel.kafka.Service.consumer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.InProgressException;
import dev.semel.Inbox;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Partitions that are revoked or lost while their records are being handled. */
class RebalanceTest {
    private static final String COOPERATIVE = "org.apache.kafka.clients.consumer.CooperativeStickyAssignor";

    @ParameterizedTest
    @ValueSource(strings = {"classic", "consumer"})
    void aConsumerThatLosesItsPartitionMidBatchNeitherRepeatsAnEffectNorMovesTheOffsetBack(String protocol)
            throws Exception {
        try (Service service = Service.on("POSTGRESQL");
                Service other = new Service(service.url)) {
            Topic topic = Topic.create(1);
            topic.send(0, "a", "b");
            CountDownLatch holding = new CountDownLatch(1);
            CountDownLatch release = new CountDownLatch(1);
            InboxConsumer slow = service.own(consumer(
                            service.inbox((connection, value) -> {
                                holding.countDown();
                                release.await(2, TimeUnit.MINUTES);
                            }),
                            topic,
                            "group.protocol",
                            protocol,
                            "max.poll.interval.ms",
                            "1500")
                    .start());
            holding.await();
            topic.send(0, "c");

            Inbox<ConsumerRecord<String, String>> inbox = Inbox.builder(other.semel, service.group)
                    .handleEach((connection, record) -> Service.write(connection, record.value()));
            InboxConsumer heir = other.own(consumer(inbox, topic, "group.protocol", protocol)
                    .maxTries(1)
                    .start());
            eventually(() -> assertThat(heir.stalls())
                    .singleElement()
                    .satisfies(stall -> assertThat(stall.cause()).isInstanceOf(InProgressException.class)));
            assertThat(topic.committed(service.group)).isZero();
            release.countDown();

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(3));
            slow.close();
            assertThat(topic.committed(service.group)).isEqualTo(3);
            assertThat(service.effects()).containsExactly("a", "b", "c");
        }
    }

    @ParameterizedTest
    @CsvSource({"group.protocol,classic", "group.protocol,consumer", "partition.assignment.strategy," + COOPERATIVE})
    void recordsThatWaitInARevokedPartitionAreNotSkipped(String setting, String value) throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(2);
            topic.send(0, "a1", "a2", "a3");
            topic.send(1, "b1", "b2", "b3");
            AtomicBoolean broken = new AtomicBoolean(true);
            Inbox<ConsumerRecord<String, String>> inbox = service.inbox((connection, id) -> {
                if (id.endsWith("2") && broken.get()) {
                    throw new IOException("not yet");
                }
            });
            InboxConsumer first = service.own(
                    consumer(inbox, topic, setting, value).maxTries(1).start());
            eventually(() -> assertThat(first.stalls()).hasSize(2));

            InboxConsumer second = service.own(
                    consumer(inbox, topic, setting, value).maxTries(1).start());
            eventually(() -> assertThat(List.of(first, second))
                    .allSatisfy(each ->
                            assertThat(each.stalls()).extracting(Stall::offset).containsExactly(1L)));
            broken.set(false);
            first.retry();
            second.retry();

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(6));
            assertThat(service.effects())
                    .hasSize(6)
                    .containsSubsequence("a1", "a2", "a3")
                    .containsSubsequence("b1", "b2", "b3");
        }
    }
}
