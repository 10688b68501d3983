package dev.semel.example.kafka;

import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.kafka.IdempotentProducer;
import dev.semel.kafka.InboxConsumer;
import dev.semel.kafka.KafkaPublisher;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.sqlite.SQLiteDataSource;

/** A shop sends three orders and a copy of one. Billing, which has a database of its own, makes three invoices. */
public final class OrdersToInvoices {
    private OrdersToInvoices() {}

    /** Runs the example in a temporary directory. */
    public static void main(String[] arguments) throws Exception {
        Path directory = Files.createTempDirectory("semel-kafka");
        try {
            System.out.println("Billing made invoices for " + run(directory));
        } finally {
            try (Stream<Path> files = Files.walk(directory)) {
                files.sorted(Comparator.reverseOrder())
                        .forEach(file -> file.toFile().delete());
            }
        }
    }

    static List<String> run(Path directory) throws Exception {
        DataSource orders = database(directory.resolve("shop.db"), "CREATE TABLE orders (id TEXT)");
        DataSource invoices = database(directory.resolve("billing.db"), "CREATE TABLE invoices (order_id TEXT)");
        try (LocalBroker broker = new LocalBroker(directory.resolve("broker"));
                JdbcStore shopStore = JdbcStore.create(orders);
                JdbcStore billingStore = JdbcStore.create(invoices);
                Semel shop = Semel.builder(shopStore).build();
                Semel billing = Semel.builder(billingStore).build()) {
            Map<String, Object> kafka = Map.of("bootstrap.servers", broker.address());
            Outbox outbox = Outbox.create(shopStore);
            try (OutboxRelay relay = OutboxRelay.builder(shop, outbox, KafkaPublisher.create(kafka))
                            .start();
                    InboxConsumer consumer = startBilling(billing, kafka)) {
                place(orders, outbox, "order-1");
                place(orders, outbox, "order-2");
                sendACopy(kafka, "order-1");
                place(orders, outbox, "order-3");
                return awaitInvoice(invoices, "order-3");
            }
        }
    }

    private static void place(DataSource orders, Outbox outbox, String order) throws SQLException {
        try (Connection connection = orders.getConnection()) {
            connection.setAutoCommit(false);
            update(connection, "INSERT INTO orders (id) VALUES (?)", order);
            outbox.add(connection, OutboxMessage.of("orders", order, "placed").id(order + "-placed"));
            connection.commit();
        }
        System.out.println("The shop placed " + order);
    }

    /** Sends a duplicate, as happens when a relay dies just after the broker has acknowledged a message. */
    private static void sendACopy(Map<String, Object> kafka, String order) throws Exception {
        try (Producer<String, String> producer =
                IdempotentProducer.create(kafka, new StringSerializer(), new StringSerializer())) {
            producer.send(IdempotentProducer.withId(order + "-placed", new ProducerRecord<>("orders", order, "placed")))
                    .get();
        }
        System.out.println("The broker got a second copy of " + order);
    }

    private static InboxConsumer startBilling(Semel semel, Map<String, Object> kafka) {
        Inbox<ConsumerRecord<String, String>> inbox = Inbox.builder(semel, "billing")
                .handleEach((connection, record) ->
                        update(connection, "INSERT INTO invoices (order_id) VALUES (?)", record.key()));

        return InboxConsumer.builder(inbox, kafka, new StringDeserializer(), new StringDeserializer())
                .topics("orders")
                .deadLetterTopic("orders.dead")
                .start();
    }

    private static List<String> awaitInvoice(DataSource invoices, String last) throws Exception {
        List<String> billed = new ArrayList<>();
        while (!billed.contains(last)) {
            Thread.sleep(50);
            billed.clear();
            try (Connection connection = invoices.getConnection();
                    Statement statement = connection.createStatement();
                    ResultSet rows = statement.executeQuery("SELECT order_id FROM invoices ORDER BY order_id")) {
                while (rows.next()) {
                    billed.add(rows.getString(1));
                }
            }
        }
        return billed;
    }

    private static DataSource database(Path file, String schema) throws SQLException {
        SQLiteDataSource database = new SQLiteDataSource();
        database.setUrl("jdbc:sqlite:" + file + "?journal_mode=WAL&busy_timeout=10000");
        try (Connection connection = database.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(schema);
        }
        return database;
    }

    private static void update(Connection connection, String sql, String value) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement(sql)) {
            statement.setString(1, value);
            statement.executeUpdate();
        }
    }
}
