package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.State;
import dev.semel.http.HttpRules;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Clients race for the same keys and hang up at random, against an upstream that fails in every way it can. */
class RandomFaultsTest extends GatewayFixture {
    private static final int CLIENTS = 8;
    private static final int KEYS = 120;
    private static final int LIMIT = 100 * KIB;

    private final Random upstreamChoices = new Random(10);
    private final List<String> effects = new CopyOnWriteArrayList<>();
    private final Map<String, String> bodyByKey = new ConcurrentHashMap<>();
    private final Set<String> statuses = ConcurrentHashMap.newKeySet();

    @Test
    void noKeyTakesEffectTwiceAndNothingIsLeftBehind() throws Exception {
        HttpRules rules = HttpRules.builder().maxResponseBytes(LIMIT).build();
        start(script(this::misbehave), builder -> builder.rules(rules));
        ExecutorService threads = Executors.newFixedThreadPool(CLIENTS);
        closing(threads::shutdownNow);
        List<Callable<Void>> clients = IntStream.range(0, CLIENTS)
                .mapToObj(seed -> (Callable<Void>) () -> sendEveryKey(new Random(seed)))
                .toList();
        for (Future<Void> client : threads.invokeAll(clients)) {
            client.get();
        }

        until(() -> gateway.stats().bufferedBytes() == 0 && gateway.stats().openConnections() == 0);
        assertThat(effects).doesNotHaveDuplicates().hasSizeGreaterThan(KEYS / 2);
        assertThat(statuses).contains("201", "410", "429", "502").isSubsetOf("201", "409", "410", "429", "502");
        assertThat(records(State.RUNNING)).isEmpty();
    }

    private void misbehave(Wire upstream) throws IOException {
        while (true) {
            String key = upstream.readMessage().split("[ /]", -1)[2];
            int choice = upstreamChoices.nextInt(8);
            if (choice < 2) {
                upstream.respond(429, "");
                continue;
            }
            effects.add(key);
            String body = key + "x".repeat(upstreamChoices.nextInt(2 * LIMIT));
            bodyByKey.put(key, body);
            switch (choice) {
                case 2 -> upstream.reset();
                case 3 -> {
                    upstream.send("HTTP/1.1 201 Created\r\nContent-Length: 9\r\n\r\nhalf");
                    upstream.close();
                }
                default -> upstream.respond(201, body);
            }
        }
    }

    private Void sendEveryKey(Random random) throws IOException {
        for (int i = 0; i < KEYS; i++) {
            String key = "k" + i;
            int size = i * KIB;
            try (Wire client = Wire.to(gateway.port())) {
                client.sendHead(
                        "POST /" + key + " HTTP/1.1", "Host: a", "Idempotency-Key: " + key, "Content-Length: " + size);
                int choice = random.nextInt(6);
                client.send(new byte[choice == 0 ? size / 2 : size]);
                if (choice == 1) {
                    client.reset();
                } else if (choice > 2) {
                    check(key, client.readMessage());
                }
            }
        }
        return null;
    }

    private void check(String key, String response) {
        String status = response.split(" ", 3)[1];
        statuses.add(status);
        if (status.equals("201")) {
            assertThat(response.endsWith("\r\n\r\n" + bodyByKey.get(key)))
                    .as("the body for %s", key)
                    .isTrue();
        }
    }
}
