package dev.semel.testkit.internal.contract;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.semel.HeldLock;
import dev.semel.NamedLock;
import dev.semel.StoreUnavailableException;
import dev.semel.store.MemoryStore;
import dev.semel.store.Store;
import dev.semel.testkit.FaultyStore.Request;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Threads of one node that wait for the same lock. */
class LockWaitingTest extends EngineGroup {
    private static final Duration WAIT = Duration.ofMinutes(1);

    private final Store store = MemoryStore.builder().build();

    @Override
    Store storeOf(int node) {
        return store;
    }

    @Test
    void waitersAskTheStoreOnceEachAndInTheOrderInWhichTheyCame() throws Exception {
        TestNode node = node();
        NamedLock lock = node.semel().lock("report");
        HeldLock first = lock.tryAcquire(WAIT).orElseThrow();
        List<Future<Long>> waiters =
                IntStream.range(0, 5).mapToObj(i -> waiter(lock)).toList();

        first.close();

        long token = first.fencingToken();
        for (Future<Long> waiter : waiters) {
            assertThat(waiter.get(1, MINUTES)).isEqualTo(++token);
        }
        assertThat(node.link().count(Request.LEASE)).isEqualTo(12);
    }

    @Test
    void neitherALostLockNorAWaiterThatGaveUpHoldsUpTheQueue() throws Exception {
        TestNode node = node();
        NamedLock lock = node.semel().lock("report");
        HeldLock lost =
                node.semel().lock("report", SHORT_LEASE).tryAcquire(WAIT).orElseThrow();
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> lock.tryAcquire(WAIT)).isInstanceOf(InterruptedException.class);

        node.link().disconnect();
        get(lost.lost());
        assertThatThrownBy(() -> lock.tryAcquire(Duration.ofDays(1))).isInstanceOf(StoreUnavailableException.class);
        node.link().restore();

        lock.tryAcquire(Duration.ofDays(1)).orElseThrow().close();
    }

    @Test
    void closingTheSemelEndsAWait() throws Exception {
        TestNode node = node();
        NamedLock lock = node.semel().lock("report");
        HeldLock held = lock.tryAcquire(WAIT).orElseThrow();
        Future<Long> waiter = waiter(lock);

        node.semel().close();

        assertThatThrownBy(() -> waiter.get(1, MINUTES)).hasCauseInstanceOf(StoreUnavailableException.class);
        held.close();
    }

    @Test
    void aNodeWhoseQueueNeverEmptiesLetsAnotherNodeIn() throws Exception {
        NamedLock busy = node().semel().lock("report");
        CountDownLatch taken = new CountDownLatch(3);
        Callable<Void> holdAgainAndAgain = () -> {
            while (true) {
                HeldLock held = busy.tryAcquire(WAIT).orElseThrow();
                try (held) {
                    taken.countDown();
                    Thread.sleep(200);
                }
            }
        };
        ExecutorService threads = Executors.newCachedThreadPool();
        try {
            IntStream.range(0, 3).forEach(i -> threads.submit(holdAgainAndAgain));
            taken.await();

            node().semel().lock("report").tryAcquire(WAIT).orElseThrow().close();
        } finally {
            threads.shutdownNow();
            assertThat(threads.awaitTermination(1, MINUTES)).isTrue();
        }
    }

    /** Returns once the waiter is in the queue. Its result is its fencing token. */
    private Future<Long> waiter(NamedLock lock) {
        FutureTask<Long> token = new FutureTask<>(() -> {
            try (HeldLock held = lock.tryAcquire(Duration.ofDays(1)).orElseThrow()) {
                return held.fencingToken();
            }
        });
        Thread thread = new Thread(token);
        thread.start();
        eventually(() -> List.of(thread.getStackTrace()).toString().contains("awaitTurn"));
        return token;
    }
}
