package dev.semel.gateway;

import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.RecordInfo;
import dev.semel.Semel;
import dev.semel.State;
import dev.semel.store.MemoryStore;
import dev.semel.testing.http.Handler;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.ReceivedRequest;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;

/** A gateway on a store in memory, an upstream of the test's making, and their clean-up. */
abstract class GatewayFixture {
    static final Duration TIMEOUT = Duration.ofSeconds(60);
    static final int KIB = 1024;
    static final int MIB = 1024 * KIB;

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();

    final MemoryStore store = closing(MemoryStore.create());
    final AtomicInteger refusals = new AtomicInteger();
    final Semel semel = closing(Semel.builder(store)
            .storeTimeout(TIMEOUT)
            .sweepInterval(Duration.ofMillis(200))
            .listener(new Listener() {
                @Override
                public void called(String operation, Outcome<?> outcome) {
                    refusals.addAndGet(outcome instanceof Outcome.Refused<?> ? 1 : 0);
                }
            })
            .build());
    final List<ReceivedRequest> arrivals = new CopyOnWriteArrayList<>();
    final CountDownLatch release = new CountDownLatch(1);
    final Handler counting = request -> Reply.of(201, "run " + arrivals.size());
    final Handler held = request -> {
        release.await();
        return counting.handle(request);
    };
    Gateway gateway;

    static void until(Callable<Boolean> condition) {
        Awaitility.await().pollInterval(Duration.ofMillis(10)).atMost(TIMEOUT).until(condition);
    }

    static byte[] randomBytes(int length) {
        byte[] bytes = new byte[length];
        new Random(length).nextBytes(bytes);
        return bytes;
    }

    <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    @AfterEach
    void closeAll() throws Exception {
        release.countDown();
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    /** An upstream whose requests are kept in {@link #arrivals}. */
    URI serve(Handler handler) throws IOException {
        return closing(HandlerServer.start(request -> {
                    arrivals.add(request);
                    return handler.handle(request);
                }))
                .url();
    }

    URI script(Wire.Script script) throws IOException {
        return closing(new WireServer(script)).url();
    }

    void start(URI upstream) {
        start(upstream, builder -> {});
    }

    void start(URI upstream, Consumer<Gateway.Builder> settings) {
        Gateway.Builder builder = Gateway.builder(semel, upstream).listen("127.0.0.1", 0);
        settings.accept(builder);
        gateway = closing(builder.start());
    }

    Sender request(String method, String target) {
        return Sender.of(method, URI.create(gateway.url() + target));
    }

    Sender post() {
        return request("POST", "/pay");
    }

    /** A raw connection to the gateway that has sent this request line and these headers. */
    Wire sendHead(String methodAndTarget, String... headers) throws IOException {
        Wire client = closing(Wire.to(gateway.port()));
        client.sendHead(methodAndTarget + " HTTP/1.1\r\nHost: localhost", headers);
        return client;
    }

    List<RecordInfo> records(State state) {
        return semel.records().list(state, null, 1000).items();
    }
}
