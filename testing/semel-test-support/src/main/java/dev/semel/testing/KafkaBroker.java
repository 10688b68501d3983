package dev.semel.testing;

import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/**
 * A real KRaft broker on loopback, in a process of its own. It creates no topic by itself. A module that starts one
 * declares {@code kafka_2.13}.
 */
public final class KafkaBroker implements AutoCloseable {
    private static final int CONTROLLER = 1;

    private final int id;
    private String cluster;
    private final int controllerPort;
    private final int port = Ports.free();
    private final Path directory = Directories.temporary("semel-kafka-");
    private final String[] jvmOptions;
    private Child process;

    private KafkaBroker(int id, String cluster, int controllerPort, String[] jvmOptions) {
        this.id = id;
        this.cluster = cluster;
        this.controllerPort = controllerPort;
        this.jvmOptions = jvmOptions;
        this.process = launch();
    }

    /** Starts a cluster of one, with no data, and waits until it is ready. The options are {@link ChildJvm}'s. */
    public static KafkaBroker start(String... jvmOptions) {
        return new KafkaBroker(CONTROLLER, Uuid.randomUuid().toString(), Ports.free(), jvmOptions);
    }

    /** Starts a further broker in this one's cluster, with the next id. The cluster outlives it. */
    public KafkaBroker startAnother() {
        return new KafkaBroker(id + 1, cluster, controllerPort, jvmOptions);
    }

    /** Its {@code node.id}. */
    public int id() {
        return id;
    }

    /** What {@code bootstrap.servers} takes. */
    public String address() {
        return "127.0.0.1:" + port;
    }

    /** The current process, to pause it or to shut it down cleanly. */
    public Child process() {
        return process;
    }

    /** {@code kill -9}. */
    public void kill() {
        process.kill();
    }

    /** Starts the broker again on its port and data, after killing it if it still runs, and waits until it is ready. */
    public void restart() {
        kill();
        process = launch();
    }

    /** Kills a cluster of one, and starts another cluster with no data at its address. */
    public void replace() {
        kill();
        Directories.delete(directory.resolve("data"));
        cluster = Uuid.randomUuid().toString();
        process = launch();
    }

    /** Ends the broker and deletes its data. */
    @Override
    public void close() {
        process.close();
        Directories.delete(directory);
    }

    private Child launch() {
        Child child = ChildJvm.of(Main.class)
                .options(jvmOptions)
                .start(directory.resolve("data").toString(), cluster, "" + id, "" + port, "" + controllerPort);
        child.awaitLine("broker ready");
        return child;
    }

    static final class Main {
        private static final String SETTINGS = """
                controller.listener.names=CONTROLLER
                listener.security.protocol.map=PLAINTEXT:PLAINTEXT,CONTROLLER:PLAINTEXT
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
            int id = Integer.parseInt(arguments[2]);
            String listener = "PLAINTEXT://127.0.0.1:" + arguments[3];
            String controller = "127.0.0.1:" + arguments[4];
            Properties settings = new Properties();
            settings.load(new StringReader(SETTINGS));
            settings.put("node.id", arguments[2]);
            settings.put("process.roles", id == CONTROLLER ? "broker,controller" : "broker");
            settings.put("listeners", id == CONTROLLER ? listener + ",CONTROLLER://" + controller : listener);
            settings.put("controller.quorum.voters", CONTROLLER + "@" + controller);
            settings.put("log.dirs", directory);
            if (!Files.exists(Path.of(directory))) {
                new Formatter()
                        .setNodeId(id)
                        .setClusterId(arguments[1])
                        .addDirectory(directory)
                        .setMetadataLogDirectory(directory)
                        .setControllerListenerName("CONTROLLER")
                        .run();
            }
            KafkaRaftServer server = new KafkaRaftServer(KafkaConfig.fromProps(settings), Time.SYSTEM);
            server.startup();
            System.out.println("broker ready");
        }
    }
}
