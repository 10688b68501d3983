package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Listener;
import dev.semel.Outcome;
import dev.semel.Semel;
import dev.semel.http.HttpRules;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class SlowStoreTest extends GatewayFixture {
    private final CompletableFuture<Boolean> answer = new CompletableFuture<>();
    private final AtomicInteger heldBack = new AtomicInteger();

    @Test
    void aStoreThatNeverAnswersRefusesKeyedRequestsWhileTheRestFlow() throws Exception {
        Semel withDefaultTimeout = closing(Semel.builder(holdingBack("claim")).build());
        gateway = closing(Gateway.builder(withDefaultTimeout, serve(counting))
                .listen("127.0.0.1", 0)
                .start());

        var keyed = post().key("k").sendAsync();
        assertThat(post().send().text()).isEqualTo("run 1");
        assertThat(keyed.join().summary()).isEqualTo("503 store-unavailable");
        assertThat(arrivals).hasSize(1);
        answer.completeExceptionally(new StoreException(StoreException.Kind.NOT_APPLIED, "The test is over"));
    }

    @Test
    void aListenerThatBlocksHoldsUpOnlyItsOwnRequest() throws Exception {
        AtomicInteger heard = new AtomicInteger();
        Semel listened = closing(Semel.builder(store)
                .listener(new Listener() {
                    @Override
                    public void called(String operation, Outcome<?> outcome) {
                        if (heard.incrementAndGet() == 1) {
                            answer.join();
                        }
                    }
                })
                .build());
        gateway = closing(Gateway.builder(listened, serve(counting))
                .listen("127.0.0.1", 0)
                .start());
        closing(() -> answer.complete(true));
        var first = post().key("first").sendAsync();
        until(() -> heard.get() == 1);

        // Connections are dealt to the event loops in turn.
        for (int i = 0; i < 2 * Runtime.getRuntime().availableProcessors(); i++) {
            assertThat(sendHead("POST /pay", "Idempotency-Key: k" + i).readHead())
                    .startsWith("HTTP/1.1 201");
        }

        answer.complete(true);
        assertThat(first.join().text()).isEqualTo("run 1");
    }

    /** A response over the limit is paused while its record is written. The sizes put its end at every stage of that. */
    @Test
    void theEndOfAPausedResponseIsNotLostWhenTheUpstreamCloses() throws Exception {
        Semel longTimeout = closing(
                Semel.builder(holdingBack("replace")).storeTimeout(TIMEOUT).build());
        Wire.Script answerAndClose = upstream -> {
            int size = Integer.parseInt(upstream.readHead().split("[ /]", -1)[2]);
            upstream.sendHead("HTTP/1.0 200 OK", "Content-Length: " + size);
            upstream.send(randomBytes(size));
        };
        gateway = closing(Gateway.builder(longTimeout, script(answerAndClose))
                .listen("127.0.0.1", 0)
                .rules(HttpRules.builder().maxResponseBytes(0).build())
                .start());

        int step = 12 * KIB;
        List<Wire> clients = new ArrayList<>();
        for (int i = 1; i <= 60; i++) {
            clients.add(sendHead("POST /" + i * step, "Idempotency-Key: k" + i));
        }
        until(() -> heldBack.get() >= clients.size());
        Thread.sleep(300);
        answer.complete(true);
        for (int i = 1; i <= clients.size(); i++) {
            Wire client = clients.get(i - 1);
            client.readHead();
            assertThat(Arrays.mismatch(client.read(i * step), randomBytes(i * step)))
                    .as("first difference in %d bytes", i * step)
                    .isEqualTo(-1);
        }
    }

    /** The fixture's store, except that one of its operations says nothing until {@link #answer} completes. */
    private Store holdingBack(String operation) {
        return (Store) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(store, arguments);
                    if (!method.getName().equals(operation)) {
                        return result;
                    }
                    heldBack.incrementAndGet();
                    return answer.thenCompose(go -> (CompletionStage<?>) result);
                });
    }
}
