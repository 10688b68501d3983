package dev.semel.testkit;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.DurableOperation;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.WorkContinuesException;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testkit.FaultyStore.Fault;
import dev.semel.testkit.FaultyStore.Request;
import java.lang.reflect.Proxy;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class InterruptedDurableCallTest {
    @Test
    void aCallerInterruptedAfterItsClaimHearsThatTheWorkContinuesThoughTheStoreThenFails() {
        Call call = Call.of("order-1");
        Step.Outside<String> charge = Step.outside("charge", Codec.string());
        try (FaultyStore store = FaultyStore.around(interruptingAtAClaim(MemoryStore.create()));
                Semel semel = Semel.builder(store)
                        .storeTimeout(Duration.ofMillis(200))
                        .sweepInterval(Duration.ofMillis(20))
                        .build()) {
            DurableOperation<String, String> checkout = semel.durable("checkout", Codec.string(), Codec.string())
                    .steps(charge)
                    .build((input, steps) -> steps.run(charge, attempt -> "charged"));
            store.failAll(Request.UPDATE, Fault.REFUSE);

            try {
                assertThatThrownBy(() -> checkout.run(call, "book")).isInstanceOf(WorkContinuesException.class);
            } finally {
                store.restore();
                assertThat(Thread.interrupted()).isTrue();
            }

            await().atMost(Duration.ofMinutes(1))
                    .until(() -> checkout.status(call).result().isPresent());
        }
    }

    private static Store interruptingAtAClaim(Store store) {
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(), new Class<?>[] {Store.class}, (proxy, method, arguments) -> {
                    if (method.getName().equals("claim")) {
                        Thread.currentThread().interrupt();
                    }
                    return method.invoke(store, arguments);
                });
    }
}
