package dev.semel.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.KeyReusedException;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.kafka.IdempotentProducer;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.awaitility.Awaitility;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.core.KafkaTemplate;
import org.springframework.kafka.listener.BatchListenerFailedException;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.kafka.support.Acknowledgment;
import org.springframework.kafka.support.KafkaHeaders;
import org.springframework.kafka.support.serializer.SerializationUtils;
import org.springframework.messaging.handler.annotation.Header;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionTemplate;
import org.springframework.util.backoff.FixedBackOff;

/** Kafka listeners and the outbox on a real broker, with the manual's examples among them. */
class KafkaDocExamplesTest {
    private static final List<String> GIVEN_UP = new CopyOnWriteArrayList<>();
    private static final List<String> MAILS = new CopyOnWriteArrayList<>();
    private static final AtomicInteger OUTAGES = new AtomicInteger(4);

    private static ConfigurableApplicationContext context;

    static class Orders {
        private final JdbcTemplate jdbc;
        private final TransactionalOutbox outbox;

        Orders(JdbcTemplate jdbc, TransactionalOutbox outbox) {
            this.jdbc = jdbc;
            this.outbox = outbox;
        }

        @Transactional
        public void place(String order) {
            jdbc.update("INSERT INTO orders (id) VALUES (?)", order);
            outbox.send(OutboxMessage.of("orders", order, "placed"));
        }

        @Transactional
        public void placeAndFail(String order) {
            place(order);
            throw new IllegalStateException("rolled back");
        }

        @KafkaListener(topics = "orders", groupId = "billing")
        @Idempotent(name = "billing")
        @Transactional
        public void bill(ConsumerRecord<String, String> record) {
            jdbc.update("INSERT INTO invoices (order_id) VALUES (?)", record.key());
        }

        @KafkaListener(topics = "batches", groupId = "ledger", batch = "true")
        @Idempotent(name = "ledger")
        @Transactional
        public void post(List<ConsumerRecord<String, String>> records) throws IOException, SQLException {
            for (ConsumerRecord<String, String> record : records) {
                jdbc.update("INSERT INTO ledger (entry) VALUES (?)", record.value());
                if (record.value().equals("poison")) {
                    throw new IOException("a checked exception, which Spring alone would commit");
                }
                if (record.value().equals("outage") && OUTAGES.getAndDecrement() > 0) {
                    throw new SQLException("the database is restarting", "57P03");
                }
            }
        }

        @KafkaListener(topics = "mails", groupId = "mails")
        @Idempotent(name = "mails", key = "#address")
        public void mail(String address) {
            MAILS.add(address);
            if (MAILS.size() == 1) {
                throw new IllegalStateException("timed out");
            }
        }
    }

    @Import(Orders.class)
    static class Application {
        /** It gives up at the first failure. */
        @Bean
        DefaultErrorHandler impatient() {
            return new DefaultErrorHandler(
                    (record, cause) -> GIVEN_UP.add((String) record.value()), new FixedBackOff(0, 0));
        }
    }

    @BeforeAll
    static void start() {
        context = Contexts.start(
                Contexts.withJdbc("Kafka"),
                List.of(
                        "spring.datasource.url=" + Contexts.newH2(),
                        "spring.kafka.bootstrap-servers=" + Broker.address(),
                        "spring.kafka.consumer.fetch-max-wait=50ms",
                        "spring.kafka.producer.properties.linger.ms=100",
                        "semel.outbox.enabled=true"),
                Application.class);
        jdbc().execute("CREATE TABLE orders (id VARCHAR); CREATE TABLE invoices (order_id VARCHAR);"
                + " CREATE TABLE ledger (n INT AUTO_INCREMENT, entry VARCHAR)");
    }

    @AfterAll
    static void stop() {
        context.close();
    }

    private static JdbcTemplate jdbc() {
        return context.getBean(JdbcTemplate.class);
    }

    @SuppressWarnings("unchecked")
    private static void send(ProducerRecord<String, String> record) {
        context.getBean(KafkaTemplate.class).send(record);
    }

    private static void eventually(ThrowingRunnable assertion) {
        Awaitility.await()
                .dontCatchUncaughtExceptions()
                .atMost(Duration.ofMinutes(2))
                .untilAsserted(assertion);
    }

    @Test
    void aMessageLeavesOnlyIfItsTransactionCommitsAndItsCopiesAreBilledOnce() {
        Orders orders = context.getBean(Orders.class);
        for (int copy = 0; copy < 2; copy++) {
            send(IdempotentProducer.withId("event-1", new ProducerRecord<>("orders", "copied", "placed")));
        }
        context.getBean(KafkaTemplate.class).flush();

        assertThatIllegalStateException().isThrownBy(() -> orders.placeAndFail("undone"));
        orders.place("kept");

        eventually(() -> assertThat(jdbc().queryForList("SELECT order_id FROM invoices", String.class))
                .containsExactlyInAnyOrder("copied", "kept"));
        assertThatIllegalStateException()
                .isThrownBy(() -> context.getBean(TransactionalOutbox.class).send(OutboxMessage.of("orders", "k", "v")))
                .withMessageContaining("@Transactional");
        MeterRegistry meters = new SimpleMeterRegistry();
        context.getBean("semelOutboxGauges", MeterBinder.class).bindTo(meters);
        eventually(() ->
                assertThat(meters.get("semel.outbox.backlog").gauge().value()).isZero());
    }

    @Test
    void aBatchLosesOnlyItsFailingRecordsAndNoneToAnOutage() {
        for (String id : List.of("a", "b", "a", "poison", "c", "no ID", "outage", "b", "d")) {
            ProducerRecord<String, String> record = new ProducerRecord<>("batches", id);
            send(id.equals("no ID") ? record : IdempotentProducer.withId(id, record));
        }

        eventually(() -> assertThat(jdbc().queryForList("SELECT entry FROM ledger ORDER BY n", String.class))
                .contains("d"));
        assertThat(jdbc().queryForList("SELECT entry FROM ledger ORDER BY n", String.class))
                .containsExactly("a", "b", "c", "outage", "d");
        assertThat(GIVEN_UP).containsExactly("poison", "no ID");
    }

    @Test
    void aLeasedListenersRecordInDoubtIsKeptFromTheErrorHandlerUntilItIsResolved() {
        Stream.of("ann", "ann", "bob").forEach(address -> send(new ProducerRecord<>("mails", address)));
        Semel semel = context.getBean(Semel.class);
        eventually(
                () -> assertThat(semel.records().list(State.IN_DOUBT, null, 10).items())
                        .hasSize(1));

        semel.records()
                .forceNotHappened(
                        semel.records()
                                .list(State.IN_DOUBT, null, 10)
                                .items()
                                .get(0)
                                .id(),
                        "a test");

        eventually(() -> assertThat(MAILS).containsExactly("ann", "ann", "bob"));
        assertThat(GIVEN_UP).doesNotContain("ann");
    }

    @Test
    void theOutboxRefusesTheTransactionOfAnotherDatabase() {
        TransactionTemplate elsewhere = new TransactionTemplate(
                new DataSourceTransactionManager(new DriverManagerDataSource(Contexts.newH2())));

        elsewhere.executeWithoutResult(status -> {
            jdbc().execute("SELECT 1");
            assertThatIllegalStateException()
                    .isThrownBy(
                            () -> context.getBean(TransactionalOutbox.class).send(OutboxMessage.of("orders", "k", "v")))
                    .withMessageContaining("@Transactional");
        });
    }

    static class Direct {
        @KafkaListener(topics = "t")
        @Idempotent(name = "pay", key = "#id")
        public void pay(int amount, @Header("id") String id, @Header(KafkaHeaders.OFFSET) long offset) {}

        @KafkaListener(topics = "t")
        @Idempotent(name = "all")
        public void all(List<ConsumerRecord<String, String>> records) {}
    }

    @Test
    @SuppressWarnings("removal") // The one name for the header that both Boot lines have.
    void anotherPayloadUnderAHandledKeyAndAnUnreadableRecordAreFailures() {
        ConsumerRecord<String, String> unreadable = new ConsumerRecord<>("t", 0, 5, "key", null);
        unreadable
                .headers()
                .add("id", new byte[] {'a'})
                .add(SerializationUtils.VALUE_DESERIALIZER_EXCEPTION_HEADER, new byte[0]);
        Contexts.inMemory(Direct.class).run(small -> {
            Direct listener = small.getBean(Direct.class);
            listener.pay(10, "a", 1);
            listener.pay(10, "a", 2);

            assertThatThrownBy(() -> listener.pay(99, "a", 3)).isInstanceOf(KeyReusedException.class);
            assertThatThrownBy(() -> listener.all(List.of(unreadable)))
                    .isInstanceOfSatisfying(
                            BatchListenerFailedException.class,
                            e -> assertThat(e.getRecord()).isSameAs(unreadable));
        });
    }

    static class Acknowledging {
        @KafkaListener(topics = "t")
        @Idempotent(name = "n")
        public void on(ConsumerRecord<String, String> record, Acknowledgment acknowledgment) {}
    }

    static class Swallowing {
        @KafkaListener(topics = "t", errorHandler = "logAndGoOn")
        @Idempotent(name = "n")
        public void on(ConsumerRecord<String, String> record) {}
    }

    static class WithoutIds {
        @KafkaListener(topics = "t")
        @Idempotent(name = "n")
        public void on(String payload) {}
    }

    static class BatchOfPayloads {
        @KafkaListener(topics = "t")
        @Idempotent(name = "n", key = "#payloads")
        public void on(List<String> payloads) {}
    }

    static class NoListenerAndNoKey {
        @Idempotent(name = "n")
        public void on(String payload) {}
    }

    @ParameterizedTest
    @ValueSource(
            classes = {
                Acknowledging.class,
                Swallowing.class,
                WithoutIds.class,
                BatchOfPayloads.class,
                NoListenerAndNoKey.class
            })
    void aDeclarationThatCannotWorkStopsTheStart(Class<?> bean) {
        Contexts.inMemory(bean)
                .run(failed -> assertThat(Contexts.report(failed)).contains(bean.getName() + ".on"));
    }
}
