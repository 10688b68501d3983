package dev.semel.internal.call;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.MemoryStore;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class CounterTextTest {

    @Test
    void aTextOfAnyLengthReadsBack() {
        try (MemoryStore store = MemoryStore.create()) {
            StoreClient node = new StoreClient(store, Duration.ofMinutes(1), 1, null);
            String whole = "é/支付 ".repeat(100);
            for (int length = 0; length <= whole.length(); length++) {
                new CounterText(node, "text-" + length).write(whole.substring(0, length));

                assertThat(new CounterText(node, "text-" + length).read()).isEqualTo(whole.substring(0, length));
            }
        }
    }
}
