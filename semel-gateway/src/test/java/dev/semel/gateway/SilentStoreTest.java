package dev.semel.gateway;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Semel;
import dev.semel.store.Store;
import dev.semel.store.StoreException;
import java.lang.reflect.Proxy;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class SilentStoreTest extends GatewayFixture {

    @Test
    void aStoreThatNeverAnswersRefusesKeyedRequestsWhileTheRestFlow() throws Exception {
        CompletableFuture<Object> answer = new CompletableFuture<>();
        Store silent = (Store) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> answer);
        gateway = closing(Gateway.builder(closing(Semel.builder(silent).build()), serve(counting))
                .listen("127.0.0.1", 0)
                .start());

        var keyed = post().key("k").sendAsync();
        assertThat(post().send().text()).isEqualTo("run 1");
        assertThat(keyed.join().summary()).isEqualTo("503 store-unavailable");
        assertThat(arrivals).hasSize(1);
        answer.completeExceptionally(new StoreException(StoreException.Kind.NOT_APPLIED, "The test is over"));
    }
}
