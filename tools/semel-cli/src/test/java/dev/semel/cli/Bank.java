package dev.semel.cli;

import static org.awaitility.Awaitility.await;

import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * An upstream that charges for every request, and counts them by key. It answers a key that starts with {@code held}
 * only once released, and hangs up on one that starts with {@code lost}.
 */
public final class Bank implements AutoCloseable {
    public static final Duration TIMEOUT = Duration.ofMinutes(1);

    private final Map<String, Integer> charges = new ConcurrentHashMap<>();
    private final AtomicInteger receipts = new AtomicInteger();
    private final CountDownLatch released = new CountDownLatch(1);
    private final HandlerServer server;

    public Bank() throws IOException {
        server = HandlerServer.start(this::charge);
    }

    private Reply charge(ReceivedRequest request) throws IOException, InterruptedException {
        String key = String.join("", request.headers("Idempotency-Key"));
        charges.merge(key, 1, Integer::sum);
        if (key.startsWith("lost")) {
            throw new IOException("Hanging up");
        }
        if (key.startsWith("held")) {
            released.await();
        }
        return Reply.of(201, "receipt " + receipts.incrementAndGet());
    }

    public URI url() {
        return server.url();
    }

    public Map<String, Integer> charges() {
        return Map.copyOf(charges);
    }

    public void awaitCharge(String key) {
        await().pollInterval(Duration.ofMillis(10)).atMost(TIMEOUT).until(() -> charges.containsKey(key));
    }

    public void release() {
        released.countDown();
    }

    @Override
    public void close() {
        server.close();
    }
}
