package dev.semel.gateway.internal.admin;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Listener;
import dev.semel.RecordInfo;
import dev.semel.Resolution;
import dev.semel.Semel;
import dev.semel.gateway.Admin;
import dev.semel.gateway.Gateway;
import dev.semel.store.MemoryStore;
import dev.semel.testing.http.HandlerServer;
import dev.semel.testing.http.Reply;
import dev.semel.testing.http.Sender;
import dev.semel.testkit.FaultyStore;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;

/** A gateway with its admin port, on a store that can fail and whose clock the test moves. */
abstract class AdminFixture {
    static final String TOKEN = "correct-horse-battery-staple";
    static final Duration TIMEOUT = Duration.ofSeconds(60);

    private final Deque<AutoCloseable> opened = new ArrayDeque<>();
    final AtomicLong now = new AtomicLong(System.currentTimeMillis());
    final FaultyStore store = closing(FaultyStore.around(
            MemoryStore.builder().clock(() -> Instant.ofEpochMilli(now.get())).build()));
    final AtomicInteger runs = new AtomicInteger();
    final List<String> sources = new CopyOnWriteArrayList<>();
    volatile int upstreamStatus = 201;
    volatile CountDownLatch release = new CountDownLatch(0);
    HandlerServer service;
    Semel semel;
    Gateway gateway;
    Admin admin;

    static void until(Callable<Boolean> condition) {
        Awaitility.await().pollInterval(Duration.ofMillis(20)).atMost(TIMEOUT).until(condition);
    }

    <T extends AutoCloseable> T closing(T resource) {
        opened.push(resource);
        return resource;
    }

    @AfterEach
    void closeAll() throws Exception {
        release.countDown();
        store.restore();
        while (!opened.isEmpty()) {
            opened.pop().close();
        }
    }

    void start() throws IOException {
        start(Admin.builder("127.0.0.1", 0), settings -> {});
    }

    void start(Admin.Builder port, Consumer<Gateway.Builder> settings) throws IOException {
        service = closing(HandlerServer.start(request -> {
            int run = runs.incrementAndGet();
            release.await();
            return Reply.of(upstreamStatus, "secret " + run);
        }));
        semel = closing(Semel.builder(store)
                .storeTimeout(TIMEOUT)
                .sweepInterval(Duration.ofDays(1))
                .listener(port.listener())
                .listener(new Listener() {
                    @Override
                    public void resolved(RecordInfo record, Resolution.Kind kind, String source) {
                        sources.add(source);
                    }
                })
                .build());
        Gateway.Builder builder = Gateway.builder(semel, service.url()).listen("127.0.0.1", 0);
        settings.accept(builder);
        gateway = closing(builder.start());
        admin = closing(port.start(semel, gateway));
    }

    Sender request(String path, String key) {
        return Sender.of("POST", gateway.url().resolve(path)).key(key).json("{}");
    }

    Sender payment(String key) {
        return request("/pay", key);
    }

    /** Returns the id of the record. */
    String putInDoubt(Sender request) {
        now.incrementAndGet();
        upstreamStatus = 504;
        assertThat(request.send().status()).isIn(502, 504);
        upstreamStatus = 201;
        List<RecordInfo> doubts = semel.records().survey().inDoubt();
        return doubts.get(doubts.size() - 1).id();
    }

    Sender get(String path) {
        return signedIn(Sender.of("GET", admin.url().resolve(path)));
    }

    Sender post(String path, JsonObject form) {
        return signedIn(Sender.of("POST", admin.url().resolve(path)).json(form.encode()));
    }

    /** With the token in the console's address, if the port made one. */
    Sender signedIn(Sender request) {
        String fragment = admin.consoleUrl().getFragment();
        return fragment == null ? request : request.with("Authorization", fragment.replace("token=", "Bearer "));
    }

    Sender notHappened(String id) {
        return post("/api/resolve", JsonObject.of("id", id, "outcome", "not-happened"));
    }

    /** Moves the store's clock past the default settle delay. */
    void letDoubtsSettle() {
        now.addAndGet(30_000);
    }

    static JsonObject json(Sender request) {
        Reply reply = request.send();
        assertThat(reply.status()).as(reply.text()).isEqualTo(200);
        return new JsonObject(reply.text());
    }

    static List<Object> column(JsonObject listing, String name) {
        return listing.getJsonArray("records").stream()
                .map(record -> ((JsonObject) record).getValue(name))
                .toList();
    }
}
