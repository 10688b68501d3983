package dev.semel.spring.internal.boot;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Publisher;
import dev.semel.spring.Broker;
import dev.semel.spring.Contexts;
import dev.semel.spring.MessagingHealth;
import dev.semel.spring.TransactionalOutbox;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.boot.test.context.runner.ApplicationContextRunner;
import org.springframework.context.ApplicationContext;
import org.springframework.transaction.support.TransactionTemplate;

/** Whose outbox it is, and what relays it. */
class OutboxSetupTest {
    private final String database = Contexts.newH2() + ";DB_CLOSE_DELAY=-1";

    static class OwnBroker implements Publisher {
        final List<String> received = new CopyOnWriteArrayList<>();
        private final String cluster;

        OwnBroker(String cluster) {
            this.cluster = cluster;
        }

        @Override
        public List<CompletableFuture<Void>> send(List<OutboxMessage> messages) {
            messages.forEach(message -> received.add(new String(message.value(), UTF_8)));
            return messages.stream()
                    .map(message -> CompletableFuture.<Void>completedFuture(null))
                    .toList();
        }

        @Override
        public Optional<String> clusterId() {
            return Optional.of(cluster);
        }

        @Override
        public void reset() {}

        @Override
        public void close() {}
    }

    private ApplicationContextRunner application(String... more) {
        return Contexts.on(database, more).withPropertyValues("semel.outbox.enabled=true");
    }

    private static void send(ApplicationContext context, String value) {
        context.getBean(TransactionTemplate.class)
                .executeWithoutResult(status ->
                        context.getBean(TransactionalOutbox.class).send(OutboxMessage.of("orders", "key", value)));
    }

    private static void awaitOnly(String value, OwnBroker broker) {
        Awaitility.await().atMost(Duration.ofMinutes(2)).until(() -> broker.received.equals(List.of(value)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aPublisherBeanIsRelayedWithOrWithoutKafka(boolean kafka) {
        OwnBroker broker = new OwnBroker("one");
        (kafka
                        ? application("Kafka").withPropertyValues("spring.kafka.bootstrap-servers=" + Broker.address())
                        : application()
                                .withClassLoader(
                                        new FilteredClassLoader("org.springframework.kafka", "org.apache.kafka")))
                .withBean(Publisher.class, () -> broker)
                .run(context -> {
                    assertThat(context).hasSingleBean(OutboxRelay.class);
                    send(context, "a");
                    awaitOnly("a", broker);
                });
    }

    @Test
    void anOutboxThatNothingWouldRelayStopsTheStart() {
        application()
                .withClassLoader(new FilteredClassLoader("org.springframework.kafka", "org.apache.kafka"))
                .run(context -> assertThat(context)
                        .getFailure()
                        .hasStackTraceContaining("Publisher bean")
                        .hasStackTraceContaining("semel.outbox.relay=false"));
    }

    @Test
    void aSecondNamespaceDoesNotStartEvenIfItOnlyWrites() {
        ApplicationContextRunner writer = application().withPropertyValues("semel.outbox.relay=false");
        writer.withPropertyValues("semel.namespace=shop").run(context -> send(context, "a"));

        writer.withPropertyValues("semel.namespace=billing", "semel.jdbc.create-schema=false")
                .run(context -> assertThat(context).getFailure().hasStackTraceContaining("semel.jdbc.table-prefix"));
        writer.withPropertyValues("semel.namespace=billing", "semel.jdbc.table-prefix=billing_")
                .run(context -> send(context, "b"));
    }

    @Test
    void aRelayGoesOnWithAnotherClusterOnlyOnceAPropertyNamesIt() {
        OwnBroker first = new OwnBroker("one");
        OwnBroker second = new OwnBroker("two");
        application().withBean(Publisher.class, () -> first).run(context -> {
            send(context, "a");
            awaitOnly("a", first);
        });

        application().withBean(Publisher.class, () -> second).run(context -> {
            send(context, "b");
            Awaitility.await()
                    .atMost(Duration.ofMinutes(2))
                    .until(() -> MessagingHealth.of(context).matches("STALLED.*semel.outbox.cluster-id.*"));
            assertThat(second.received).isEmpty();
        });

        application()
                .withPropertyValues("semel.outbox.cluster-id=two")
                .withBean(Publisher.class, () -> second)
                .run(context -> awaitOnly("b", second));
    }
}
