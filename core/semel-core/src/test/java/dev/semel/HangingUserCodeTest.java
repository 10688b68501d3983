package dev.semel;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.store.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** A user's code that hangs holds up nothing but its own operation. */
class HangingUserCodeTest {
    private static final Duration LONG_ENOUGH = Duration.ofSeconds(30);

    private final CompletableFuture<Resolution<String>> answer = new CompletableFuture<>();
    private final AtomicInteger hanging = new AtomicInteger();
    private final Doubt<String> hangs = Doubt.ask(inquiry -> {
        hanging.incrementAndGet();
        return answer.join();
    });
    private Semel semel;

    @AfterEach
    void close() {
        answer.complete(Resolution.unknown());
        semel.close();
    }

    @Test
    void theSweepSettlesOneOperationsDoubtsWhileAnothersResolverHangs() {
        semel = Semel.builder(MemoryStore.create())
                .sweepInterval(Duration.ofMillis(20))
                .build();
        leaveInDoubt(semel.operation("stuck", Codec.string()).whenInDoubt(hangs).build(), 8);
        await().atMost(LONG_ENOUGH).until(() -> hanging.get() == 4);
        Operation<String> other = semel.operation("other", Codec.string())
                .whenInDoubt(Doubt.ask(inquiry -> Resolution.happened("found")))
                .build();

        leaveInDoubt(other, 50);

        await().atMost(LONG_ENOUGH).until(() -> other.inDoubt(null, 100).items().isEmpty());
        assertThat(hanging).hasValue(4);
    }

    @Test
    void asynchronousCallsGoOnWhileManyRetriesWaitForAResolver() throws Exception {
        semel = Semel.builder(MemoryStore.create())
                .sweepInterval(Duration.ofDays(1))
                .build();
        Operation<String> pay =
                semel.operation("pay", Codec.string()).whenInDoubt(hangs).build();
        leaveInDoubt(pay, 33);
        for (int i = 0; i < 32; i++) {
            runAsync(pay, "k" + i);
        }
        await().atMost(LONG_ENOUGH).until(() -> hanging.get() >= 16);

        assertThat(runAsync(pay, "new").get(30, SECONDS)).isEqualTo(new Outcome.Completed<>("paid", false));
        await().atMost(LONG_ENOUGH).until(() -> hanging.get() == 32);
        assertThat(runAsync(pay, "k32").get(30, SECONDS))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.reason()).isEqualTo(RefusedException.Reason.IN_DOUBT));
        assertThat(hanging).hasValue(32);
    }

    @Test
    void callsAreRefusedWhileWorkBlocksEverySharedThread() throws Exception {
        semel = Semel.builder(MemoryStore.create())
                .storeTimeout(Duration.ofSeconds(1))
                .build();
        Operation<String> pay = semel.operation("pay", Codec.string()).build();
        for (int i = 0; i < 16; i++) {
            pay.runAsync(Call.of("k" + i), attempt -> {
                hanging.incrementAndGet();
                answer.join();
                return CompletableFuture.completedFuture("late");
            });
        }
        await().atMost(LONG_ENOUGH).until(() -> hanging.get() == 16);

        assertThat(runAsync(pay, "new").get(30, SECONDS))
                .isInstanceOfSatisfying(
                        Outcome.Refused.class,
                        refused -> assertThat(refused.reason()).isEqualTo(RefusedException.Reason.OVERLOADED));
        assertThat(pay.status(Call.of("new")).state()).isEqualTo(State.ABSENT);
    }

    @Test
    void aListenerHearsOfRenewalsButNeverOnTheThreadThatMakesThem() {
        MemoryStore store = MemoryStore.create();
        Set<String> threads = ConcurrentHashMap.newKeySet();
        AtomicInteger writes = new AtomicInteger();
        semel = Semel.builder(store)
                .lease(Duration.ofMillis(100))
                .sweepInterval(Duration.ofMillis(20))
                .listener(new Listener() {
                    @Override
                    public void storeAnswered(String request, Duration took, boolean failed) {
                        threads.add(Thread.currentThread().getName());
                        writes.incrementAndGet();
                    }
                })
                .build();

        semel.operation("pay", Codec.string()).build().run(Call.of("k"), attempt -> {
            await().atMost(LONG_ENOUGH).until(() -> writes.get() >= 3);
            return "paid";
        });

        assertThat(threads).isNotEmpty().noneMatch(name -> name.startsWith("semel-timer"));
    }

    private static CompletableFuture<Outcome<String>> runAsync(Operation<String> operation, String key) {
        return operation
                .runAsync(Call.of(key), attempt -> CompletableFuture.completedFuture("paid"))
                .toCompletableFuture();
    }

    private static void leaveInDoubt(Operation<String> operation, int records) {
        for (int i = 0; i < records; i++) {
            operation.tryRun(Call.of("k" + i), attempt -> {
                throw new IOException("timed out");
            });
        }
    }
}
