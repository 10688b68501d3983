package dev.semel.bench.outbox;

import dev.semel.Semel;
import dev.semel.bench.BacklogClock;
import dev.semel.bench.Contender;
import dev.semel.bench.SqlServer;
import dev.semel.bench.Turn;
import dev.semel.jdbc.JdbcStore;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Publisher;
import dev.semel.kafka.KafkaPublisher;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Fills the outbox, and then times a new relay, on its defaults, from its start until it has emptied the table and
 * closed.
 */
final class RelayLoad implements Contender.Load, AutoCloseable {

    private static final int MESSAGES_PER_TRANSACTION = 5_000;

    private final SqlServer server;
    private final DataSource pool;
    private final JdbcStore store;
    private final Semel semel;
    private final Outbox outbox;
    private final String address;
    private final String topic;
    private final int backlog;
    private final int valueBytes;

    RelayLoad(SqlServer server, String address, String topic, int backlog, int valueBytes) {
        this.server = server;
        pool = server.pool(4);
        store = JdbcStore.create(pool);
        semel = Semel.builder(store).build();
        outbox = Outbox.create(store);
        this.address = address;
        this.topic = topic;
        this.backlog = backlog;
        this.valueBytes = valueBytes;
    }

    @Override
    public Turn run(Duration ignored) throws Exception {
        if (server.isPostgresql()) {
            // Turns follow each other faster than autovacuum runs, and each would pay for all before it.
            server.execute("VACUUM semel_outbox");
        }
        fill();
        Publisher kafka = KafkaPublisher.create(Map.of("bootstrap.servers", address));
        BacklogClock acks = new BacklogClock(backlog);
        OutboxRelay relay =
                OutboxRelay.builder(semel, outbox, new Counted(kafka, acks)).start();
        try (relay) {
            acks.awaitAll();
        }
        Turn turn = acks.turn();
        if (outbox.backlog().messages() > 0) {
            throw new IllegalStateException("The relay left rows in the outbox.");
        }
        return turn;
    }

    private void fill() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            for (int left = backlog; left > 0; left -= MESSAGES_PER_TRANSACTION) {
                List<Event> events = Event.random(Math.min(left, MESSAGES_PER_TRANSACTION), valueBytes);
                outbox.addAll(
                        connection,
                        events.stream().map(event -> event.toMessage(topic)).toList());
                connection.commit();
            }
        }
    }

    @Override
    public void close() {
        semel.close();
        store.close();
    }

    private record Counted(Publisher kafka, BacklogClock acks) implements Publisher {

        @Override
        public List<CompletableFuture<@Nullable Void>> send(List<OutboxMessage> messages) {
            List<CompletableFuture<@Nullable Void>> answers = kafka.send(messages);
            answers.forEach(answer -> answer.whenComplete((sent, failure) -> acks.note(failure)));
            return answers;
        }

        @Override
        public boolean isStuck() {
            return kafka.isStuck();
        }

        @Override
        public Optional<String> clusterId() {
            return kafka.clusterId();
        }

        @Override
        public void reset() {
            kafka.reset();
        }

        @Override
        public void close() {
            kafka.close();
        }
    }
}
