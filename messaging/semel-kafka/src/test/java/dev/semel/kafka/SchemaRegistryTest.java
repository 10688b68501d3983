package dev.semel.kafka;

import static dev.semel.kafka.Eventually.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpServer;
import java.io.EOFException;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.apache.kafka.common.errors.SerializationException;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.junit.jupiter.api.Test;

/** A deserializer that asks a registry over HTTP, and wraps its failures as the usual ones do. */
class SchemaRegistryTest {
    private static final int HANG_UP = 0;

    public static final class RestException extends Exception {
        private final int status;

        RestException(int status) {
            this.status = status;
        }

        public int getStatus() {
            return status;
        }
    }

    private static Deserializer<String> asking(int port) {
        return (topic, bytes) -> {
            String value = new String(bytes, UTF_8);
            try {
                if (value.equals("truncated")) {
                    throw new EOFException();
                }
                HttpURLConnection request = (HttpURLConnection) URI.create("http://127.0.0.1:" + port + "/" + value)
                        .toURL()
                        .openConnection();
                if (request.getResponseCode() != 200) {
                    throw new RestException(request.getResponseCode());
                }
                return value;
            } catch (IOException | RestException e) {
                throw new SerializationException("Error retrieving the schema", e);
            }
        };
    }

    @Test
    void goodRecordsWaitForTheRegistryAndOnlyBadOnesAreDeadLetters() throws Exception {
        Queue<Integer> outage = new ConcurrentLinkedQueue<>(List.of(HANG_UP, HANG_UP, 503, 429, 401));
        HttpServer registry = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        registry.createContext("/", exchange -> {
            Integer failure = outage.poll();
            int status = exchange.getRequestURI().getPath().equals("/unknown") ? 404 : 200;
            if (failure == null || failure != HANG_UP) {
                exchange.sendResponseHeaders(failure == null ? status : failure, -1);
            }
            exchange.close();
        });
        registry.start();
        try (Service service = Service.on("SQLITE")) {
            Topic topic = Topic.create(1);
            Topic dead = Topic.create(1);
            topic.send(0, "a", "unknown", "b", "truncated", "c");

            service.own(InboxConsumer.builder(
                            service.inbox(),
                            Topic.client(),
                            new StringDeserializer(),
                            asking(registry.getAddress().getPort()))
                    .topics(topic.name())
                    .maxTries(1)
                    .deadLetterTopic(dead.name())
                    .start());

            eventually(() -> assertThat(topic.committed(service.group)).isEqualTo(5));
            assertThat(dead.values()).containsExactly("unknown", "truncated");
            assertThat(service.effects()).containsExactly("a", "b", "c");
        } finally {
            registry.stop(0);
        }
    }
}
