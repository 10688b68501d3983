package dev.semel.kafka;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import dev.semel.Inbox;
import dev.semel.Semel;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.testing.Database;
import dev.semel.testing.Server;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.UnaryOperator;
import javax.sql.DataSource;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;

/** An application with a database of its own, whose effects are rows. Closing it closes all that it opened. */
final class Service implements AutoCloseable {
    final String group = "g-" + UUID.randomUUID();
    final String url;
    final DataSource pool;
    final JdbcStore store;
    final Semel semel;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    private Outbox outbox;

    /** Connects to a database that is already set up. */
    Service(String url) {
        this.url = url;
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(5);
        config.setMinimumIdle(0);
        config.setConnectionTimeout(20_000);
        pool = own(new HikariDataSource(config));
        store = own(JdbcStore.builder(pool).timeout(Duration.ofSeconds(30)).build());
        semel = own(Semel.builder(store).storeTimeout(Duration.ofSeconds(30)).build());
    }

    static Service on(String database) {
        if (database.equals("SQLITE")) {
            return new Service("jdbc:sqlite:target/" + UUID.randomUUID() + ".db?journal_mode=WAL&busy_timeout=30000")
                    .withEffects("INTEGER PRIMARY KEY AUTOINCREMENT");
        }
        return on(Server.valueOf(database).freshDatabase(), UnaryOperator.identity());
    }

    static Service on(Database database, UnaryOperator<String> route) {
        Service service = new Service(route.apply(database.jdbcUrl()));
        service.opened.addLast(database);
        return service.withEffects("SERIAL");
    }

    private Service withEffects(String serial) {
        execute("CREATE TABLE effects (n " + serial + ", what VARCHAR(100))");
        return this;
    }

    synchronized Outbox outbox() {
        if (outbox == null) {
            outbox = Outbox.create(store);
        }
        return outbox;
    }

    void publish(OutboxMessage... messages) throws SQLException {
        Outbox table = outbox();
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            table.addAll(connection, List.of(messages));
            connection.commit();
        }
    }

    OutboxRelay.Builder relay(String... settings) {
        return OutboxRelay.builder(semel, outbox(), KafkaPublisher.create(Topic.client(settings)));
    }

    /** An inbox that writes each record's value as an effect, and then does what the test says. */
    Inbox<ConsumerRecord<String, String>> inbox(Inbox.Handler<String> then) {
        return Inbox.builder(semel, group).handleEach((connection, record) -> {
            write(connection, record.value());
            then.handle(connection, record.value());
        });
    }

    Inbox<ConsumerRecord<String, String>> inbox() {
        return inbox((connection, value) -> {});
    }

    static InboxConsumer.Builder<String, String> consumer(
            Inbox<ConsumerRecord<String, String>> inbox, Topic topic, String... more) {
        Map<String, Object> settings = Topic.client(more);
        settings.putIfAbsent("fetch.max.wait.ms", "50");
        if (!"consumer".equals(settings.get("group.protocol"))) {
            settings.putIfAbsent("heartbeat.interval.ms", "200");
        }
        return InboxConsumer.builder(inbox, settings, new StringDeserializer(), new StringDeserializer())
                .topics(topic.name())
                .backOff(Duration.ofMillis(10), Duration.ofMillis(50));
    }

    static void write(Connection connection, String effect) throws SQLException {
        try (PreparedStatement insert = connection.prepareStatement("INSERT INTO effects (what) VALUES (?)")) {
            insert.setString(1, effect);
            insert.executeUpdate();
        }
    }

    List<String> effects() throws SQLException {
        return query("SELECT what FROM effects ORDER BY n");
    }

    long number(String query) throws SQLException {
        return Long.parseLong(query(query).get(0));
    }

    List<String> query(String query) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    void execute(String sql) {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            statement.execute(sql);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    <T extends AutoCloseable> T own(T resource) {
        opened.push(resource);
        return resource;
    }

    @Override
    public void close() {
        while (!opened.isEmpty()) {
            try {
                opened.pop().close();
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        }
    }
}
