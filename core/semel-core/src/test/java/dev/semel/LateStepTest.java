package dev.semel;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.store.Write;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class LateStepTest {
    private static final Duration LEASE = Duration.ofSeconds(1);

    @Test
    void aStepDoesNotStartOnAConfirmationThatHasOutlivedTheLease() {
        Step.Outside<String> charge = Step.outside("charge", Codec.string());
        AtomicInteger charges = new AtomicInteger();
        try (Semel semel = Semel.builder(freeingTheKeyBeforeItConfirms())
                .lease(LEASE)
                .storeTimeout(Duration.ofSeconds(30))
                .build()) {
            SteppedOperation<String> checkout =
                    semel.stepped("checkout", Codec.string()).steps(charge).build();

            assertThatThrownBy(() -> checkout.run(
                            Call.of("k"),
                            steps -> steps.run(charge, attempt -> "receipt " + charges.incrementAndGet())))
                    .isInstanceOf(InProgressException.class);
        }
        assertThat(charges).hasValue(0);
    }

    /** Confirms a change a lease late, and meanwhile frees the key, as a resolver that found nothing would. */
    private static Store freeingTheKeyBeforeItConfirms() {
        MemoryStore store = MemoryStore.create();
        Executor late = CompletableFuture.delayedExecutor(LEASE.toMillis(), MILLISECONDS);
        InvocationHandler handler = (proxy, method, arguments) -> {
            if (!method.getName().equals("replace")) {
                return method.invoke(store, arguments);
            }
            Write write = (Write) arguments[1];
            return store.replace((long) arguments[0], write)
                    .thenComposeAsync(applied -> store.remove(write.id(), write.stamp()), late);
        };
        return (Store) Proxy.newProxyInstance(Store.class.getClassLoader(), new Class<?>[] {Store.class}, handler);
    }
}
