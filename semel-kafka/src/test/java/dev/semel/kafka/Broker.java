package dev.semel.kafka;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Ports;
import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A real KRaft broker on loopback, in a process of its own. All tests share it, and it ends with their JVM. */
final class Broker {
    private static final int PORT = Ports.free();
    private static final int CONTROLLER_PORT = Ports.free();
    private static final Path DIRECTORY = Path.of("target", "broker").toAbsolutePath();

    private static Child process;
    private static Admin admin;

    private Broker() {}

    static synchronized String address() {
        if (process == null) {
            deleteOldData();
            start();
        }
        return "127.0.0.1:" + PORT;
    }

    static synchronized Admin admin() {
        if (admin == null) {
            admin = Admin.create(Map.of("bootstrap.servers", address()));
        }
        return admin;
    }

    static synchronized void kill() {
        address();
        process.kill();
    }

    static synchronized void start() {
        if (process == null || !process.isAlive()) {
            process = ChildJvm.of(Main.class).start(DIRECTORY.toString(), "" + PORT, "" + CONTROLLER_PORT);
            process.awaitLine("broker ready");
        }
    }

    private static void deleteOldData() {
        try (Stream<Path> files = Files.walk(Files.createDirectories(DIRECTORY))) {
            for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(file);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static final class Main {
        private static final String SETTINGS = """
                process.roles=broker,controller
                node.id=1
                listeners=PLAINTEXT://127.0.0.1:%1$s,CONTROLLER://127.0.0.1:%2$s
                controller.listener.names=CONTROLLER
                controller.quorum.voters=1@127.0.0.1:%2$s
                auto.create.topics.enable=false
                offsets.topic.replication.factor=1
                offsets.topic.num.partitions=1
                transaction.state.log.replication.factor=1
                transaction.state.log.min.isr=1
                transaction.state.log.num.partitions=1
                group.initial.rebalance.delay.ms=0
                group.min.session.timeout.ms=500
                group.consumer.min.session.timeout.ms=3000
                group.consumer.session.timeout.ms=3000
                group.consumer.min.heartbeat.interval.ms=200
                group.consumer.heartbeat.interval.ms=200
                broker.session.timeout.ms=4000
                broker.heartbeat.interval.ms=300
                log.cleaner.dedupe.buffer.size=2097152
                log.index.size.max.bytes=65536
                """;

        private Main() {}

        public static void main(String[] arguments) throws Exception {
            String directory = arguments[0];
            Properties settings = new Properties();
            settings.load(new StringReader(SETTINGS.formatted(arguments[1], arguments[2])));
            settings.put("log.dirs", directory);
            if (!Files.exists(Path.of(directory))) {
                new Formatter()
                        .setNodeId(1)
                        .setClusterId(Uuid.randomUuid().toString())
                        .addDirectory(directory)
                        .setMetadataLogDirectory(directory)
                        .setControllerListenerName("CONTROLLER")
                        .run();
            }
            new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM).startup();
            System.out.println("broker ready");
        }
    }
}
