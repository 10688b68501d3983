package dev.semel.kafka;

import dev.semel.testing.KafkaBroker;
import java.util.Map;
import org.apache.kafka.clients.admin.Admin;

/** The broker that all tests share. It ends with their JVM. */
final class Broker {
    private static KafkaBroker broker;
    private static Admin admin;

    private Broker() {}

    static synchronized String address() {
        if (broker == null) {
            broker = KafkaBroker.start();
            Runtime.getRuntime().addShutdownHook(new Thread(broker::close));
        }
        return broker.address();
    }

    static synchronized Admin admin() {
        if (admin == null) {
            admin = Admin.create(Map.of("bootstrap.servers", address()));
        }
        return admin;
    }

    static synchronized void kill() {
        address();
        broker.kill();
    }

    static synchronized void start() {
        address();
        if (!broker.process().isAlive()) {
            broker.restart();
        }
    }
}
