package dev.semel.spring.internal.kafka;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.kafka.IdempotentProducer;
import dev.semel.spring.Broker;
import dev.semel.spring.Contexts;
import dev.semel.spring.Idempotent;
import dev.semel.spring.internal.tx.TransactionalRules.Rows;
import dev.semel.spring.internal.tx.TransactionalTest.WithJpa;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.jdbc.core.ConnectionCallback;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.kafka.annotation.KafkaListener;
import org.springframework.kafka.listener.DefaultErrorHandler;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.util.backoff.FixedBackOff;

/** A listener's transactions on the databases whose stores take them over from Spring. */
class ListenerTransactionTest {
    private static final List<String> GIVEN_UP = new CopyOnWriteArrayList<>();
    private static final List<String> ANNOUNCED = new CopyOnWriteArrayList<>();

    static class Billing {
        private final JdbcTemplate jdbc;

        Billing(JdbcTemplate jdbc) {
            this.jdbc = jdbc;
            jdbc.execute("CREATE TABLE invoices (entry varchar(80) NOT NULL)");
        }

        @Bean
        static DefaultErrorHandler impatient() {
            return new DefaultErrorHandler(
                    (record, cause) -> GIVEN_UP.add(String.valueOf(record.value())), new FixedBackOff(0, 0));
        }

        @KafkaListener(topics = "${topic}", batch = "true")
        @Idempotent(name = "billing")
        @Transactional
        public void bill(List<ConsumerRecord<String, String>> records) {
            records.forEach(record -> bill(record.value()));
        }

        private void bill(String value) {
            jdbc.update("INSERT INTO invoices VALUES (?)", value);
            switch (value) {
                case "throws" -> throw new IllegalStateException();
                case "commits" -> jdbc.execute((ConnectionCallback<Boolean>) Billing::commit);
                case "vetoed", "announced" ->
                    TransactionSynchronizationManager.registerSynchronization(new Late(value));
                default -> {}
            }
        }

        private static boolean commit(Connection connection) throws SQLException {
            connection.commit();
            return true;
        }
    }

    static class JpaBilling {
        private final Rows rows;

        JpaBilling(JdbcTemplate jdbc, Rows rows) {
            this.rows = rows;
            jdbc.execute("CREATE TABLE purchase (id varchar(80) PRIMARY KEY, item varchar(10))");
        }

        @Bean
        static DefaultErrorHandler impatient() {
            return Billing.impatient();
        }

        @KafkaListener(topics = "${topic}", batch = "true")
        @Idempotent(name = "billing")
        @Transactional
        public void bill(List<ConsumerRecord<String, String>> records) {
            for (ConsumerRecord<String, String> record : records) {
                rows.insert(UUID.randomUUID().toString(), record.value());
                if (record.value().equals("throws")) {
                    throw new IllegalStateException();
                }
            }
        }
    }

    private record Late(String value) implements TransactionSynchronization {
        @Override
        public void beforeCommit(boolean readOnly) {
            if (value.equals("vetoed")) {
                throw new IllegalStateException();
            }
        }

        @Override
        public void afterCommit() {
            ANNOUNCED.add(value);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void eachGoodRecordTakesEffectOnceAndNoFailedOneIsMarkedDone(Server server) {
        GIVEN_UP.clear();
        ANNOUNCED.clear();
        String topic = "t-" + UUID.randomUUID();
        send(topic, "a", "throws", "b", "a", "commits", "announced", "vetoed", "c", "b", "vetoed", "throws", "last");

        try (Database database = server.freshDatabase();
                ConfigurableApplicationContext context = start(database, topic, Billing.class)) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            await().atMost(Duration.ofMinutes(1)).until(() -> invoices(jdbc).contains("last"));

            assertThat(invoices(jdbc)).containsExactlyInAnyOrder("a", "b", "announced", "c", "last");
            assertThat(GIVEN_UP).containsExactly("throws", "commits", "vetoed", "vetoed", "throws");
            assertThat(ANNOUNCED).containsExactly("announced");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MYSQL"})
    void theSameHoldsWithJpaWhoseWritesFailAtTheFlush(Server server) {
        GIVEN_UP.clear();
        String topic = "t-" + UUID.randomUUID();
        send(topic, "a", "throws", "b", "a", "far too long", "c", "b", "far too long", "last");

        try (Database database = server.freshDatabase();
                ConfigurableApplicationContext context = start(database, topic, WithJpa.class, JpaBilling.class)) {
            JdbcTemplate jdbc = context.getBean(JdbcTemplate.class);
            List<String> items = await().atMost(Duration.ofMinutes(1))
                    .until(
                            () -> jdbc.queryForList("SELECT item FROM purchase", String.class),
                            all -> all.contains("last"));

            assertThat(items).containsExactlyInAnyOrder("a", "b", "c", "last");
            assertThat(GIVEN_UP).containsExactly("throws", "far too long", "far too long");
        }
    }

    private static ConfigurableApplicationContext start(Database database, String topic, Class<?>... beans) {
        return Contexts.start(
                Contexts.withJdbc("Kafka"),
                List.of(
                        "topic=" + topic,
                        "spring.datasource.url=" + database.jdbcUrl(),
                        "spring.kafka.bootstrap-servers=" + Broker.address(),
                        "spring.kafka.consumer.group-id=" + topic,
                        "spring.kafka.consumer.fetch-max-wait=50ms"),
                beans);
    }

    private static List<String> invoices(JdbcTemplate jdbc) {
        return jdbc.queryForList("SELECT entry FROM invoices", String.class);
    }

    private static void send(String topic, String... values) {
        try (Producer<String, String> producer = new KafkaProducer<>(
                Map.of("bootstrap.servers", Broker.address()), new StringSerializer(), new StringSerializer())) {
            for (String value : values) {
                producer.send(IdempotentProducer.withId(value, new ProducerRecord<>(topic, "key", value)));
            }
        }
    }
}
