package dev.semel.testkit.internal.contract;

import static org.assertj.core.api.Assertions.assertThat;

import dev.semel.Call;
import dev.semel.Operation;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class VirtualThreadsTest extends EngineGroup {
    private static final boolean VIRTUAL = Runtime.version().feature() >= 21;

    private final Store store = MemoryStore.create();

    @Override
    Store storeOf(int node) {
        return store;
    }

    /** If blocked work, or a waiter, pinned its carrier, the last works could never start. Java 17 has ordinary threads. */
    @Test
    void farMoreCallsThanCarriersCanBeBlockedAtOnce() throws ReflectiveOperationException {
        int keys = VIRTUAL ? 5_000 : 100;
        ExecutorService threads = VIRTUAL
                ? (ExecutorService) Executors.class
                        .getMethod("newVirtualThreadPerTaskExecutor")
                        .invoke(null)
                : Executors.newCachedThreadPool();
        Operation<String> pay = node().pay().waitFor(NEVER).build();
        CountDownLatch allRunning = new CountDownLatch(keys);

        List<CompletableFuture<Object>> outcomes = IntStream.range(0, 2 * keys)
                .mapToObj(i -> CompletableFuture.<Object>supplyAsync(
                        () -> pay.tryRun(Call.of("key " + i / 2), attempt -> {
                            runs.incrementAndGet();
                            allRunning.countDown();
                            allRunning.await();
                            return "done";
                        }),
                        threads))
                .toList();

        assertThat(outcomes.stream().map(ContractGroup::get)).containsOnly(ran("done"), replayed("done"));
        assertThat(runs).hasValue(keys);
        threads.shutdown();
    }
}
