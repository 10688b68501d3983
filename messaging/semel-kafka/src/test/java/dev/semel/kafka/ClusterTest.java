package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.KafkaBroker;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Which cluster a relay sends to. */
class ClusterTest {
    /** Makes the topic there too, and returns the cluster's ID. */
    private static String prepare(KafkaBroker broker, Topic topic) {
        try (Admin admin = Admin.create(Map.of("bootstrap.servers", broker.address()))) {
            Topic.join(admin.createTopics(List.of(new NewTopic(topic.name(), 1, (short) 1)))
                    .all());
            return Topic.join(admin.describeCluster().clusterId());
        }
    }

    private static void assertStops(OutboxRelay relay, String clusterId) {
        assertThatThrownBy(() -> Topic.join(relay.stopped().toCompletableFuture()))
                .hasStackTraceContaining(clusterId)
                .hasStackTraceContaining("semel.outbox.cluster-id");
    }

    private static void awaitSent(Service service) {
        eventually(() -> assertThat(service.outbox().backlog().messages()).isZero());
    }

    @Test
    void aRelayThatFindsAnotherClusterStopsUntilASettingNamesIt() throws Exception {
        try (KafkaBroker other = KafkaBroker.start();
                Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            String otherId = prepare(other, topic);
            service.publish(OutboxMessage.of(topic.name(), "key", "a"));
            try (OutboxRelay first = service.relay().start()) {
                awaitSent(service);
            }
            service.publish(OutboxMessage.of(topic.name(), "key", "b"));

            assertStops(
                    service.own(
                            service.relay("bootstrap.servers", other.address()).start()),
                    otherId);
            assertThat(service.outbox().backlog().messages()).isEqualTo(1);

            OutboxRelay moved = service.own(service.relay("bootstrap.servers", other.address())
                    .clusterId(otherId)
                    .start());
            awaitSent(service);

            other.replace();
            String thirdId = prepare(other, topic);
            service.publish(OutboxMessage.of(topic.name(), "key", "c"));
            assertStops(moved, thirdId);
            assertStops(service.own(service.relay().start()), otherId);
            assertThat(service.outbox().backlog().messages()).isEqualTo(1);
            assertThat(topic.values()).containsExactly("a");
        }
    }

    @Test
    void aBrokerWhoseNameDoesNotResolveYetStopsNoStart(@TempDir Path directory) throws Exception {
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            service.publish(OutboxMessage.of(topic.name(), "key", "a"));
            Path hosts = Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost\n");
            Child relay = service.own(ChildJvm.of(Roles.Relaying.class)
                    .options("-Djdk.net.hosts.file=" + hosts, "-Dsun.net.inetaddr.negative.ttl=0")
                    .start(service.url, Broker.address().replace("127.0.0.1", "broker.test")));

            relay.awaitLine("ready");

            Files.writeString(hosts, "127.0.0.1 localhost broker.test\n");
            eventually(() -> assertThat(topic.values()).containsExactly("a"));
        }
    }
}
