package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.store.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;

/** A start that would hide live records from their retries. */
class KeyScopeTest {
    private static final CallContext CALLERS = CallContext.ofCaller(() -> "ann");
    private static final CallContext TENANTS = CallContext.ofTenant(() -> "acme", tenant -> {});

    private final AtomicReference<Instant> now = new AtomicReference<>(Instant.parse("2030-01-01T00:00:00Z"));
    private final MemoryStore store = MemoryStore.builder().clock(now::get).build();

    @Test
    void aNewScopeIsRefusedUntilTheRecordsHaveExpired() {
        start(Semel.builder(store), semel -> {
            semel.checkKeyScope("pay", "by credential");
            pay(semel);
        });

        assertThatThrownBy(() -> startWith("by X-User")).hasMessageContainingAll("\"pay\"", "allow-key-change");
        startWith("by credential");
        now.set(now.get().plus(Duration.ofDays(2)));
        startWith("by X-User");
        start(Semel.builder(store), KeyScopeTest::pay);
        assertThatThrownBy(() -> startWith("by credential")).hasMessageContaining("allow-key-change");
    }

    @Test
    void aRecordInDoubtKeepsItsScopeHoweverOldItIs() {
        startWith("by credential");
        start(
                Semel.builder(store),
                semel -> semel.operation("pay", Codec.string()).build().tryRun(Call.of("k"), attempt -> {
                    throw new IOException("timed out");
                }));
        now.set(now.get().plus(Duration.ofDays(400)));

        assertThatThrownBy(() -> startWith("by X-User")).hasMessageContaining("allow-key-change");
    }

    @Test
    void aChangeThatIsAllowedOnceIsRemembered() {
        startWith("by credential");
        start(Semel.builder(store), KeyScopeTest::pay);

        start(Semel.builder(store).allowKeyChange(true), semel -> semel.checkKeyScope("pay", "by X-User"));

        assertThatNoException().isThrownBy(() -> startWith("by X-User"));
    }

    @Test
    void theRecordsOfOtherOperationsAndNamespacesDoNotCount() {
        startWith("by credential");
        start(Semel.builder(store).namespace("other"), KeyScopeTest::pay);
        start(
                Semel.builder(store),
                semel -> semel.operation("ship", Codec.string()).build().run(Call.of("k"), attempt -> "done"));

        assertThatNoException().isThrownBy(() -> startWith("by X-User"));
    }

    @Test
    void aFirstContextIsRefusedOverRecordsThatWereMadeWithoutOne() {
        start(Semel.builder(store), KeyScopeTest::pay);

        assertThatThrownBy(() -> Semel.builder(store).callContext(TENANTS).build())
                .hasMessageContainingAll("CallContext", "allow-key-change");
    }

    @Test
    void aContextThatGainsTenantsOrIsTakenAwayIsRefused() {
        start(Semel.builder(store).callContext(CALLERS), KeyScopeTest::pay);

        start(
                Semel.builder(store).callContext(CALLERS),
                semel -> assertThat(pay(semel)).isEqualTo(new Outcome.Completed<>("paid", true)));
        assertThatThrownBy(() -> Semel.builder(store)
                        .callContext(TENANTS.withCaller(() -> "ann"))
                        .build())
                .hasMessageContaining("allow-key-change");
        assertThatThrownBy(() -> startWith("any")).hasMessageContaining("no CallContext");
    }

    private void startWith(String scope) {
        start(Semel.builder(store), semel -> semel.checkKeyScope("pay", scope));
    }

    private static void start(Semel.Builder builder, Consumer<Semel> application) {
        try (Semel semel = builder.build()) {
            application.accept(semel);
        }
    }

    private static Outcome<String> pay(Semel semel) {
        return semel.operation("pay", Codec.string()).build().tryRun(Call.of("k"), attempt -> "paid");
    }
}
