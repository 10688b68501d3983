package dev.semel.internal.call;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.internal.runtime.SystemScheduler;
import dev.semel.store.MemoryStore;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

class CounterTextTest {

    @Test
    void aTextOfAnyLengthReadsBack() {
        try (MemoryStore memory = MemoryStore.create()) {
            StoreClient store = new StoreClient(
                    memory, Duration.ofMinutes(1), SystemScheduler.SHARED, new Events(List.of(), any -> null));
            String whole = "é/支付 ".repeat(100);
            for (int length = 0; length <= whole.length(); length++) {
                new CounterText(store, "text-" + length).write(whole.substring(0, length));

                assertThat(new CounterText(store, "text-" + length).read()).isEqualTo(whole.substring(0, length));
            }
        }
    }
}
