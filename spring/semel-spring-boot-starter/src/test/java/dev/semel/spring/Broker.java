package dev.semel.spring;

import dev.semel.testing.Child;
import dev.semel.testing.ChildJvm;
import dev.semel.testing.Ports;
import java.nio.file.Files;
import java.nio.file.Path;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import kafka.tools.StorageTool;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.common.utils.Utils;

/** A broker of the version that this Boot line brings, on loopback. All tests share it, and it ends with their JVM. */
public final class Broker {
    private static String address;

    private Broker() {}

    public static synchronized String address() {
        if (address == null) {
            Child broker = ChildJvm.of(Broker.class).start("" + Ports.free(), "" + Ports.free());
            Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
            address = broker.awaitLine("broker ready at ").replaceFirst(".* ", "");
        }
        return address;
    }

    public static void main(String[] ports) throws Exception {
        Path directory = Files.createTempDirectory(Path.of("target"), "broker");
        Path file =
                Files.writeString(directory.resolve("server.properties"), """
                    process.roles=broker,controller
                    node.id=1
                    listeners=PLAINTEXT://127.0.0.1:%1$s,CONTROLLER://127.0.0.1:%2$s
                    advertised.listeners=PLAINTEXT://127.0.0.1:%1$s
                    controller.listener.names=CONTROLLER
                    controller.quorum.voters=1@127.0.0.1:%2$s
                    offsets.topic.replication.factor=1
                    offsets.topic.num.partitions=1
                    transaction.state.log.replication.factor=1
                    transaction.state.log.min.isr=1
                    transaction.state.log.num.partitions=1
                    message.max.bytes=10000000
                    group.initial.rebalance.delay.ms=0
                    log.cleaner.dedupe.buffer.size=2097152
                    log.dirs=%3$s/data
                    """.formatted(ports[0], ports[1], directory));
        StorageTool.execute(
                new String[] {"format", "--cluster-id", "c2VtZWwtdGVzdC1rYWZrYQ", "--config", file.toString()},
                System.out);
        new KafkaRaftServer(KafkaConfig.fromProps(Utils.loadProps(file.toString())), Time.SYSTEM).startup();
        System.out.println("broker ready at 127.0.0.1:" + ports[0]);
    }
}
