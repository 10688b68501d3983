package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static dev.semel.kafka.Service.consumer;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.testing.Child;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Processes that die with {@code kill -9}, or freeze, at the worst moment. */
class CrashTest {
    @Test
    void aConsumerKilledBetweenDatabaseCommitAndOffsetCommitCausesOneEffectPerId() throws Exception {
        try (Service service = Service.on("POSTGRESQL")) {
            Topic topic = Topic.create(1);
            topic.send(0, "a", "b", "c");
            Child victim = Roles.start(Roles.Sink.class, service, topic.name(), service.group, "classic", "hang");
            victim.awaitLine("hanging");
            victim.kill();
            assertThat(service.effects()).startsWith("a");
            assertThat(topic.committed(service.group)).isZero();

            service.own(consumer(service.inbox(), topic).start());

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(3));
            assertThat(service.effects()).containsExactly("a", "b", "c");
        }
    }

    @Test
    void whenOneOfThreeRelaysDiesAfterTheAcknowledgementTheResendHasTheSameIdAndOneEffect() throws Exception {
        try (Service service = Service.on("POSTGRESQL")) {
            Topic topic = Topic.create(1);
            OutboxMessage message = OutboxMessage.of(topic.name(), "key", "paid");
            service.publish(message);
            Child victim = Roles.start(Roles.Relaying.class, service, "hang");
            victim.awaitLine("hanging");
            List<OutboxRelay> others = List.of(
                    service.own(service.relay().start()),
                    service.own(service.relay().start()));

            victim.kill();

            eventually(() -> assertThat(service.outbox().backlog().messages()).isZero());
            assertThat(others).filteredOn(OutboxRelay::isLeading).hasSize(1);
            assertThat(topic.records())
                    .extracting(IdSource.<String, String>standard()::idOf)
                    .containsExactly(message.id(), message.id());
            service.own(consumer(service.inbox(), topic).start());
            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(2));
            assertThat(service.effects()).containsExactly("paid");
        }
    }
}
