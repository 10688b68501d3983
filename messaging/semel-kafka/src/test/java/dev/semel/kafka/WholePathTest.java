package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static java.util.stream.Collectors.groupingBy;
import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.jdbc.OutboxMessage;
import dev.semel.testing.Child;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** These tests kill the broker, so they run alone. */
@Isolated
class WholePathTest {
    private static final int EVENTS = 20_000;
    private static final long SEED = Long.getLong("seed", 7);
    private static final int ROUNDS = 2;

    @AfterEach
    void leaveTheBrokerRunning() {
        Broker.start();
    }

    @Test
    void eachEventIsAppliedOnceAndInOrderPerKeyWhileEveryProcessIsKilled() throws Exception {
        try (Service source = Service.on("POSTGRESQL");
                Service sink = Service.on("POSTGRESQL")) {
            Topic topic = Topic.create(4);
            List<Supplier<Child>> roles = List.of(
                    () -> Roles.start(Roles.Source.class, source, topic.name(), "" + EVENTS, "12"),
                    () -> Roles.start(Roles.Relaying.class, source),
                    () -> Roles.start(Roles.Sink.class, sink, topic.name(), sink.group, "classic"),
                    () -> Roles.start(Roles.Sink.class, sink, topic.name(), sink.group, "consumer"));
            // Random kills seldom fall between an acknowledgement and its delete, so the first relay waits there.
            Child first = Roles.start(Roles.Relaying.class, source, "hang");
            List<Child> running = new ArrayList<>(List.of(
                    roles.get(0).get(), first, roles.get(2).get(), roles.get(3).get()));
            first.awaitLine("hanging");
            first.kill();
            running.set(1, roles.get(1).get());
            Random random = new Random(SEED);
            List<Integer> victims = victims(roles.size(), random);

            for (int i = 0; i < victims.size(); i++) {
                // Each kill waits for its share of the events, so that all of them fall while events flow.
                long share = (long) EVENTS * i / (victims.size() + 2) + 1 + random.nextInt(500);
                eventually(() -> assertThat(applied(sink)).isGreaterThanOrEqualTo(share));
                int victim = victims.get(i);
                System.out.printf(
                        "Seed %d kills role %d with %d made and %d applied%n",
                        SEED, victim, applied(source), applied(sink));
                if (victim == roles.size()) {
                    // Or it would make all the remaining events while the broker starts.
                    running.get(0).pause();
                    Broker.kill();
                    Broker.start();
                    running.get(0).resume();
                } else {
                    running.get(victim).awaitLine("ready");
                    running.get(victim).kill();
                    running.set(victim, roles.get(victim).get());
                }
            }

            running.get(0).awaitLine("done");
            eventually(() -> assertThat(source.outbox().backlog().messages()).isZero());
            eventually(() -> assertThat(topic.committed(sink.group)).isEqualTo(topic.size()));
            assertThat(topic.size()).isGreaterThan(EVENTS);
            assertThat(source.effects()).hasSize(EVENTS);
            assertThat(byKey(sink.effects())).isEqualTo(byKey(source.effects()));
        }
    }

    /** Each role twice and the broker once, in random order. */
    private static List<Integer> victims(int roles, Random random) {
        List<Integer> victims = new ArrayList<>(List.of(roles));
        IntStream.range(0, ROUNDS * roles).forEach(i -> victims.add(i % roles));
        Collections.shuffle(victims, random);
        return victims;
    }

    private static long applied(Service service) throws SQLException {
        return service.number("SELECT count(*) FROM effects");
    }

    private static Map<Integer, List<Integer>> byKey(List<String> events) {
        return events.stream().map(Integer::valueOf).collect(groupingBy(n -> n % Roles.KEYS));
    }

    @Test
    void aRelayWithA128MibHeapDrainsALargerBacklogThatBuiltUpWhileTheBrokerWasDown() throws Exception {
        try (Service service = Service.on("POSTGRESQL")) {
            Topic topic = Topic.create(2);
            service.publish(OutboxMessage.of(topic.name(), "key", "before"));
            Child relay = Roles.start(Roles.Relaying.class, service);
            eventually(() -> assertThat(topic.size()).isPositive());
            eventually(() -> assertThat(service.outbox().backlog().messages()).isZero());
            long before = topic.size();
            Broker.kill();

            service.publish(OutboxMessage.of(topic.name(), null, "x".repeat(1_500)));
            service.execute("INSERT INTO semel_outbox (lane, created_at, message_id, topic, body)"
                    + " SELECT n, created_at, message_id, topic, body FROM semel_outbox, generate_series(2, 100000) n");
            assertThat(service.outbox().backlog().messages()).isEqualTo(100_000);
            Broker.start();

            eventually(() -> assertThat(service.query("SELECT 1 FROM semel_outbox LIMIT 1"))
                    .isEmpty());
            assertThat(topic.size() - before).isGreaterThanOrEqualTo(100_000);
            assertThat(relay.lines())
                    .noneMatch(line -> line.contains("OutOfMemory") || line.contains("cannot be sent"));
        }
    }
}
