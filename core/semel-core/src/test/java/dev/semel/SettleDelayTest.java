package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.store.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SettleDelayTest {
    private static final Call CALL = Call.of("k");

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aResolverWaitsForTheDelayThatTheOperationDeclares(boolean givenWithTheCall) {
        Doubt<String> findsNothing = Doubt.ask(inquiry -> Resolution.notHappened());
        try (Semel semel = Semel.builder(MemoryStore.builder().clock(now::get).build())
                .sweepInterval(Duration.ofHours(1))
                .build()) {
            Operation.Builder<String> builder =
                    semel.operation("pay", Codec.string()).settle(Duration.ofMinutes(10));
            Operation<String> pay = givenWithTheCall
                    ? builder.build().whenInDoubt(findsNothing)
                    : builder.whenInDoubt(findsNothing).build();
            pay.tryRun(CALL, attempt -> {
                throw new IOException("timed out");
            });

            now.set(now.get().plus(Duration.ofMinutes(9)));
            assertThat(pay.tryRun(CALL, attempt -> "paid")).isInstanceOf(Outcome.Refused.class);
            now.set(now.get().plus(Duration.ofMinutes(1)));
            assertThat(pay.tryRun(CALL, attempt -> "paid")).isEqualTo(new Outcome.Completed<>("paid", false));
        }
    }
}
