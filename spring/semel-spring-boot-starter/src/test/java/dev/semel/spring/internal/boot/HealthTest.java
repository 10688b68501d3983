package dev.semel.spring.internal.boot;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Codec;
import dev.semel.DurableOperation;
import dev.semel.Semel;
import dev.semel.Step;
import dev.semel.spring.Contexts;
import dev.semel.spring.MessagingHealth;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class HealthTest {

    @Test
    void parkedWorkAndABacklogShowInTheDetailsAndLeaveTheApplicationUp() {
        try (Store store = MemoryStore.create()) {
            try (Semel earlier =
                    Semel.builder(store).sweepInterval(Duration.ofDays(1)).build()) {
                DurableOperation<String, String> ship = earlier.durable("ship", Codec.string(), Codec.string())
                        .steps(Step.outside("send", Codec.string()))
                        .maxAttempts(1)
                        .waitFor(Duration.ZERO)
                        .build((parcel, steps) -> {
                            throw new IllegalStateException("no label");
                        });
                ship.tryRun(Call.of("broken"), "tea");
                earlier.pauseDurableWork();
                for (int i = 0; i < 2_500; i++) {
                    ship.submit(Call.of("k" + i), "tea");
                }
            }

            Contexts.sharing(store)
                    .run(context -> assertThat(MessagingHealth.of(context, "semelHealthIndicator"))
                            .startsWith("UP")
                            .contains("inDoubt=0", "due=at least 1000", "parked=1,", "undoing=unknown"));
        }
    }
}
