package dev.semel.kafka;

import dev.semel.Inbox;
import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.jdbc.Outbox;
import dev.semel.jdbc.OutboxMessage;
import dev.semel.jdbc.OutboxRelay;
import dev.semel.jdbc.Publisher;
import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import java.sql.Connection;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;

/** The programs that tests run as processes of their own, in order to kill them. */
final class Roles {
    static final int KEYS = 50;

    private Roles() {}

    static Child start(Class<?> role, Service service, String... more) {
        List<String> arguments = new ArrayList<>(List.of(service.url, Broker.address()));
        arguments.addAll(List.of(more));
        return service.own(ChildJvm.of(role).options("-Xmx128m").start(arguments.toArray(String[]::new)));
    }

    private static void hang() {
        System.out.println("hanging");
        new CompletableFuture<Void>().join();
    }

    /** Makes events until there are enough. Each is an effect and a message, in one transaction. */
    static final class Source {
        private static final int PER_COMMIT = 20;

        private Source() {}

        public static void main(String[] arguments) throws Exception {
            Service service = new Service(arguments[0]);
            Outbox outbox = service.outbox();
            try (Connection connection = service.pool.getConnection();
                    Statement statement = connection.createStatement()) {
                // A killed predecessor's last commit may still be under way.
                statement.execute("SELECT pg_advisory_lock(1)");
                connection.setAutoCommit(false);
                long n = service.number("SELECT count(*) FROM effects");
                System.out.println("ready");
                while (n < Long.parseLong(arguments[3])) {
                    for (int i = 0; i < PER_COMMIT; i++, n++) {
                        Service.write(connection, "" + n);
                        outbox.add(connection, OutboxMessage.of(arguments[2], "key" + n % KEYS, "" + n));
                    }
                    connection.commit();
                    // Spreads the events over the time that the kills take.
                    Thread.sleep(Long.parseLong(arguments[4]));
                }
            }
            System.out.println("done");
        }
    }

    /** A relay. If told to, it hangs once the broker has acknowledged its first batch. */
    static final class Relaying {
        private Relaying() {}

        public static void main(String[] arguments) {
            Service service = new Service(arguments[0]);
            KafkaPublisher kafka = KafkaPublisher.create(Map.of("bootstrap.servers", arguments[1]));
            OutboxRelay.builder(service.semel, service.outbox(), arguments.length > 2 ? hanging(kafka) : kafka)
                    .lease(Duration.ofSeconds(1))
                    .pollInterval(Duration.ofMillis(20))
                    .start();
            System.out.println("ready");
        }

        private static Publisher hanging(Publisher kafka) {
            return new Publisher() {
                @Override
                public List<CompletableFuture<Void>> send(List<OutboxMessage> messages) {
                    kafka.send(messages).forEach(CompletableFuture::join);
                    hang();
                    return List.of();
                }

                @Override
                public void reset() {
                    kafka.reset();
                }

                @Override
                public void close() {
                    kafka.close();
                }
            };
        }
    }

    /** A consumer that writes each value as an effect. If told to, it hangs right after its first database commit. */
    static final class Sink {
        private Sink() {}

        public static void main(String[] arguments) {
            Service service = new Service(arguments[0]);
            Semel semel = Semel.builder(service.store)
                    .listener(new Listener() {
                        @Override
                        public void called(String operation, Outcome<?> outcome) {
                            if (arguments.length > 5) {
                                hang();
                            }
                        }
                    })
                    .build();
            Map<String, Object> settings =
                    new HashMap<>(Map.of("bootstrap.servers", arguments[1], "group.protocol", arguments[4]));
            if (arguments[4].equals("classic")) {
                settings.putAll(Map.of("session.timeout.ms", 1_500, "heartbeat.interval.ms", 200));
            }
            Inbox<ConsumerRecord<String, String>> inbox = Inbox.builder(semel, arguments[3])
                    .handleEach((connection, record) -> Service.write(connection, record.value()));
            InboxConsumer.builder(inbox, settings, new StringDeserializer(), new StringDeserializer())
                    .topics(arguments[2])
                    .start();
            System.out.println("ready");
        }
    }
}
