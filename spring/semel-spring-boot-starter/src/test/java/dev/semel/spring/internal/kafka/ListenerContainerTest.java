package dev.semel.spring.internal.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.Delivery;
import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.kafka.IdempotentProducer;
import dev.semel.spring.Broker;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.MessagingHealth;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.net.ConnectException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIf;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.annotation.RetryableTopic;
import org.springframework.kafka.config.ConcurrentKafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerContainerFactory;
import org.springframework.kafka.config.KafkaListenerEndpointRegistry;
import org.springframework.kafka.core.ConsumerFactory;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.AbstractMessageListenerContainer;
import org.springframework.kafka.listener.DeadLetterPublishingRecoverer;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.listener.MessageListener;
import org.springframework.kafka.listener.MessageListenerContainer;
import org.springframework.kafka.support.serializer.ErrorHandlingDeserializer;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.util.ClassUtils;
import org.springframework.util.backoff.FixedBackOff;

/** What becomes of the containers of idempotent listeners, with Boot's default settings and a real broker. */
@ExtendWith(OutputCaptureExtension.class)
class ListenerContainerTest {
    private static final String SHARE_FACTORY = "org.springframework.kafka.config.ShareKafkaListenerContainerFactory";
    private static final List<String> HANDLED = new CopyOnWriteArrayList<>();
    private static final List<String> GIVEN_UP = new CopyOnWriteArrayList<>();
    private static final AtomicInteger OUTAGES = new AtomicInteger();
    private static final AtomicInteger FAILURES = new AtomicInteger();

    private final String topic = "t-" + UUID.randomUUID();
    private final TopicPartition partition = new TopicPartition(topic, 0);
    private ConfigurableApplicationContext context;
    private Admin admin;

    private static void handle(String value) throws SQLException {
        if (value.equals("outage") && OUTAGES.getAndDecrement() > 0) {
            throw new SQLException("the database is restarting", "57P03");
        }
        if (value.startsWith("poison") && FAILURES.getAndDecrement() > 0) {
            throw new IllegalStateException("no such account");
        }
        HANDLED.add(value);
    }

    static class Single {
        @KafkaListener(topics = "${topic}")
        @Idempotent(name = "n")
        @Transactional
        public void on(ConsumerRecord<String, String> record) throws SQLException {
            handle(record.value());
        }
    }

    static class Batch {
        @KafkaListener(topics = "${topic}", batch = "true")
        @Idempotent(name = "n")
        @Transactional
        public void on(List<ConsumerRecord<String, String>> records) throws SQLException {
            for (ConsumerRecord<String, String> record : records) {
                handle(record.value());
            }
        }
    }

    static class Payload {
        @KafkaListener(topics = "${topic}")
        @Idempotent(name = "n", key = "#value", retention = "2d")
        public void on(String value) throws SQLException {
            handle(value);
        }
    }

    static class Impatient {
        @Bean
        DefaultErrorHandler impatient() {
            return new DefaultErrorHandler(
                    (record, cause) -> GIVEN_UP.add("offset " + record.offset()), new FixedBackOff(0, 0));
        }
    }

    @BeforeEach
    void reset() {
        HANDLED.clear();
        GIVEN_UP.clear();
        OUTAGES.set(3);
        FAILURES.set(Integer.MAX_VALUE);
        admin = Admin.create(Map.of("bootstrap.servers", Broker.address()));
    }

    @AfterEach
    void close() {
        admin.close();
        if (context != null) {
            context.close();
        }
    }

    private void start(List<String> more, Class<?>... beans) {
        List<String> properties = new ArrayList<>(List.of(
                "topic=" + topic,
                "spring.datasource.url=" + Contexts.newH2(),
                "spring.kafka.bootstrap-servers=" + Broker.address(),
                "spring.kafka.consumer.group-id=" + topic,
                "spring.kafka.consumer.fetch-max-wait=50ms",
                "spring.kafka.listener.poll-timeout=100ms"));
        properties.addAll(more);
        context = Contexts.start(Contexts.withJdbc("Kafka"), properties, beans);
    }

    private void startAtEarliest(Class<?>... beans) {
        start(List.of("spring.kafka.consumer.auto-offset-reset=earliest"), beans);
    }

    private void send(Duration age, String... values) throws Exception {
        Map<String, Object> settings = Map.of("bootstrap.servers", Broker.address(), "max.request.size", 10_000_000);
        try (Producer<String, String> producer =
                new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (String value : values) {
                long timestamp = System.currentTimeMillis() - age.toMillis();
                producer.send(IdempotentProducer.withId(
                                value.strip(), new ProducerRecord<>(topic, 0, timestamp, "key", value)))
                        .get();
            }
        }
    }

    private void send(String... values) throws Exception {
        send(Duration.ZERO, values);
    }

    private long committed() throws Exception {
        OffsetAndMetadata offset = admin.listConsumerGroupOffsets(topic)
                .partitionsToOffsetAndMetadata()
                .get()
                .get(partition);
        return offset == null ? -1 : offset.offset();
    }

    private static void await(Callable<Boolean> condition) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .pollInterval(Duration.ofMillis(20))
                .atMost(Duration.ofMinutes(2))
                .until(condition);
    }

    private String health() {
        return MessagingHealth.of(context);
    }

    private MessageListenerContainer container() {
        return context.getBean(KafkaListenerEndpointRegistry.class)
                .getListenerContainers()
                .iterator()
                .next();
    }

    @Test
    void aNewGroupStartsAtTheEarliestRecordHoweverOldItIs() throws Exception {
        send(Duration.ofDays(400), "a");

        start(List.of(), Single.class);

        await(() -> committed() == 1);
        assertThat(HANDLED).containsExactly("a");
    }

    @Test
    void aNewGroupStartsAtTheLatestRecordIfTheApplicationSaysSo() throws Exception {
        send("a");
        start(List.of("spring.kafka.consumer.auto-offset-reset=latest"), Single.class);
        await(() -> committed() == 1);

        send("b");

        await(() -> committed() == 2);
        assertThat(HANDLED).containsExactly("b");
    }

    @Test
    void aContainerThatIsMadeAfterStartUpLosesNothingToAnOutage() throws Exception {
        send("outage", "b");
        startAtEarliest(Impatient.class);

        context.getAutowireCapableBeanFactory().createBean(Single.class);

        await(() -> committed() == 2);
        assertThat(HANDLED).containsExactly("outage", "b");
    }

    static class Retried {
        @KafkaListener(topics = "${topic}")
        @RetryableTopic(attempts = "2")
        @Idempotent(name = "n")
        @Transactional
        public void on(ConsumerRecord<String, String> record) throws SQLException {
            handle(record.value());
        }
    }

    @Test
    void retryTopicsGetARecordThatFailsAndNotOneThatWaits() throws Exception {
        FAILURES.set(1);
        send("outage", "poison", "c");

        startAtEarliest(Retried.class);

        await(() -> HANDLED.size() == 3);
        assertThat(HANDLED).startsWith("outage").containsExactlyInAnyOrder("outage", "poison", "c");
    }

    @Test
    @SuppressWarnings("unchecked")
    void aContainerThatNoRegistryKnowsIsStoppedBeforeItCanLoseARecord(CapturedOutput log) throws Exception {
        send("outage", "b");
        start(
                List.of("spring.kafka.consumer.auto-offset-reset=earliest", "spring.kafka.listener.auto-startup=false"),
                Single.class,
                Impatient.class);
        AbstractMessageListenerContainer<?, ?> own =
                context.getBean(ConcurrentKafkaListenerContainerFactory.class).createContainer(topic);
        own.setupMessageListener((MessageListener<String, String>) record -> {
            try {
                context.getBean(Single.class).on(record);
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        });

        own.start();

        await(() -> committed() == 2 || log.getAll().contains("Register the container"));
        own.stop();
        assertThat(committed()).isLessThan(1);
    }

    @ParameterizedTest
    @ValueSource(classes = {Single.class, Batch.class})
    void aRecordThatKeepsFailingShowsInTheLogOnceAndInAMeterAndInHealth(Class<?> listener, CapturedOutput log)
            throws Exception {
        send("a", "poison");
        startAtEarliest(listener);
        await(() -> FAILURES.get() < Integer.MAX_VALUE - 4);

        assertThat(log.getAll().lines().filter(line -> line.contains("WARN") && line.contains("no such account")))
                .singleElement()
                .asString()
                .contains("offset 1 of " + partition);
        MeterRegistry meters = new SimpleMeterRegistry();
        context.getBean("semelListenerGauges", MeterBinder.class).bindTo(meters);
        assertThat(meters.get("semel.inbox.stalled").gauge().value()).isEqualTo(1);
        assertThat(health()).startsWith("STALLED").contains(partition + " at offset 1", "IllegalStateException");

        FAILURES.set(0);

        await(() -> health().startsWith("UP"));
        assertThat(HANDLED).endsWith("poison");
        assertThat(meters.get("semel.inbox.stalled").gauge().value()).isZero();
    }

    @Test
    void recordsThatRetentionDeletesStallThePartitionUntilItsOffsetIsMoved(CapturedOutput log) throws Exception {
        send("poison", "b", "c", "d");
        startAtEarliest(Single.class);
        await(() -> FAILURES.get() < Integer.MAX_VALUE);

        admin.deleteRecords(Map.of(partition, RecordsToDelete.beforeOffset(3)))
                .all()
                .get();

        await(() -> !HANDLED.isEmpty() || health().contains("offsets 0 to 2"));
        assertThat(HANDLED).isEmpty();
        assertThat(log).contains("--to-earliest");
        container().stop();
        admin.alterConsumerGroupOffsets(topic, Map.of(partition, new OffsetAndMetadata(3)))
                .all()
                .get();
        container().start();
        await(() -> committed() == 4);
        assertThat(HANDLED).containsExactly("d");
        assertThat(health()).startsWith("UP");
    }

    @Test
    void aRecordOlderThanTheListenersRetentionIsNeitherHandledNorGivenUp() throws Exception {
        send(Duration.ofDays(1), "a");
        send(Duration.ofDays(3), "old");
        send("c");
        start(List.of("spring.kafka.listener.auto-startup=false"), Payload.class, Impatient.class);
        // A record that the inbox never admitted shows that it was at work before, for who knows how long.
        Inbox.builder(context.getBean(Semel.class), "n")
                .<String>handleLeased((attempt, message) -> {})
                .receive(List.of(Delivery.of("earlier", "earlier")));

        container().start();

        await(() -> committed() == 3 || (committed() == 1 && health().contains("older than")));
        assertThat(HANDLED).containsExactly("a");
        assertThat(GIVEN_UP).isEmpty();
    }

    public static final class AsksRegistry implements Deserializer<String> {
        @Override
        public String deserialize(String topic, byte[] bytes) {
            String value = new String(bytes, UTF_8);
            if (value.equals("good") && OUTAGES.getAndDecrement() > 0) {
                throw new SerializationException("Error retrieving the schema", new ConnectException("refused"));
            }
            if (value.equals("bad")) {
                throw new SerializationException("Unknown magic byte");
            }
            return value;
        }
    }

    @ParameterizedTest
    @ValueSource(classes = {Single.class, Batch.class, Payload.class})
    void aGoodRecordWaitsForTheSchemaRegistryAndABadOneIsGivenUp(Class<?> listener) throws Exception {
        send("good", "bad", "c");

        start(
                List.of(
                        "spring.kafka.consumer.auto-offset-reset=earliest",
                        "spring.kafka.consumer.value-deserializer=" + ErrorHandlingDeserializer.class.getName(),
                        "spring.kafka.consumer.properties.spring.deserializer.value.delegate.class="
                                + AsksRegistry.class.getName()),
                listener,
                Impatient.class);

        await(() -> committed() == 3);
        assertThat(GIVEN_UP).containsExactly("offset 1");
        assertThat(HANDLED).containsExactly("good", "c");
    }

    @Test
    void withAPlainDeserializerAGoodRecordWaitsAndABadOneShowsInHealth() throws Exception {
        send("good", "bad", "c");

        start(
                List.of(
                        "spring.kafka.consumer.auto-offset-reset=earliest",
                        "spring.kafka.consumer.value-deserializer=" + AsksRegistry.class.getName()),
                Single.class);

        await(() -> health().contains(partition + " at offset 1"));
        assertThat(HANDLED).containsExactly("good");
    }

    static class DeadLetters {
        @Bean
        DefaultErrorHandler deadLetters(KafkaTemplate<?, ?> template) {
            DeadLetterPublishingRecoverer recoverer = new DeadLetterPublishingRecoverer(template);
            return new DefaultErrorHandler(
                    (record, cause) -> {
                        GIVEN_UP.add("offset " + record.offset());
                        recoverer.accept(record, cause);
                    },
                    new FixedBackOff(0, 0));
        }
    }

    @Test
    void aDeadLetterOfTwoMegabytesIsSent() throws Exception {
        send("poison" + " ".repeat(2 << 20), "b");

        startAtEarliest(Single.class, DeadLetters.class);

        await(() -> committed() == 2 || GIVEN_UP.size() > 3);
        assertThat(HANDLED).containsExactly("b");
    }

    @Test
    void aContainerWithKafkaTransactionsStopsTheStart() {
        assertThatThrownBy(() -> start(List.of("spring.kafka.producer.transaction-id-prefix=tx-"), Payload.class))
                .hasStackTraceContaining(Payload.class.getName() + ".on")
                .hasStackTraceContaining("transaction manager")
                .hasStackTraceContaining("outbox");
    }

    static class Sending {
        private final KafkaTemplate<Object, Object> template;

        Sending(KafkaTemplate<Object, Object> template) {
            this.template = template;
        }

        @KafkaListener(topics = "${topic}", containerFactory = "plain")
        @Idempotent(name = "n")
        @Transactional("database")
        public void on(ConsumerRecord<String, String> record) {
            template.send(record.topic() + "-out", record.value());
        }
    }

    static class PlainContainers {
        @Bean
        PlatformTransactionManager database(DataSource dataSource) {
            return new DataSourceTransactionManager(dataSource);
        }

        @Bean
        ConcurrentKafkaListenerContainerFactory<Object, Object> plain(ConsumerFactory<Object, Object> consumers) {
            ConcurrentKafkaListenerContainerFactory<Object, Object> factory =
                    new ConcurrentKafkaListenerContainerFactory<>();
            factory.setConsumerFactory(consumers);
            return factory;
        }
    }

    @Test
    void aKafkaTransactionThatWouldCommitAfterTheInboxsFailsTheRecord(CapturedOutput log) throws Exception {
        send("a");

        start(
                List.of(
                        "spring.kafka.consumer.auto-offset-reset=earliest",
                        "spring.kafka.producer.transaction-id-prefix=" + topic),
                PlainContainers.class,
                Sending.class);

        await(() -> committed() == 1 || log.getAll().contains("Send through the outbox"));
        assertThat(committed()).isLessThan(1);
    }

    static class Shared {
        @KafkaListener(topics = "${topic}", containerFactory = "shares", autoStartup = "false")
        @Idempotent(name = "n")
        public void on(ConsumerRecord<String, String> record) {}
    }

    static class ShareGroups {
        @Bean
        KafkaListenerContainerFactory<?> shares() throws Exception {
            Object consumers = Class.forName("org.springframework.kafka.core.DefaultShareConsumerFactory")
                    .getConstructor(Map.class)
                    .newInstance(Map.of("bootstrap.servers", Broker.address(), "group.id", "shared"));
            return (KafkaListenerContainerFactory<?>)
                    BeanUtils.instantiateClass(Class.forName(SHARE_FACTORY).getConstructors()[0], consumers);
        }
    }

    static boolean hasShareGroups() {
        return ClassUtils.isPresent(SHARE_FACTORY, null);
    }

    @Test
    @EnabledIf("hasShareGroups")
    void aShareGroupStopsTheStart() {
        assertThatThrownBy(() -> start(List.of(), ShareGroups.class, Shared.class))
                .hasStackTraceContaining(Shared.class.getName() + ".on")
                .hasStackTraceContaining("share group");
    }

    static class OneAtATime {
        @KafkaListener(topics = "${topic}", batch = "true")
        @Idempotent(name = "n")
        public void on(ConsumerRecord<String, String> record) {}
    }

    static class Detached {
        @KafkaListener(topics = "${topic}")
        @Idempotent(name = "n")
        @Async
        public void on(ConsumerRecord<String, String> record) {}
    }

    @ParameterizedTest
    @ValueSource(classes = {OneAtATime.class, Detached.class})
    void aListenerWhoseContainerWouldNotHearOfAWaitingRecordStopsTheStart(Class<?> listener) {
        assertThatThrownBy(() -> start(List.of(), listener)).hasStackTraceContaining(listener.getName() + ".on");
    }
}
