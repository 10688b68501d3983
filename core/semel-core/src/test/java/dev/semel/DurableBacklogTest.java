package dev.semel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import dev.semel.store.Store;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** What one thread works on next, when the store has more due work than a node keeps in memory. */
class DurableBacklogTest extends DurableFixture {
    private static final int HALF_DONE = -1;

    private final BlockingQueue<Integer> started = new LinkedBlockingQueue<>();
    private final Semaphore mayEnd = new Semaphore(0);
    private final DurableOperation<String, String> work = define(node(builder -> builder.durableThreads(1)))
            .steps(RESERVE)
            .build((number, steps) -> {
                started.add(Integer.parseInt(number));
                mayEnd.acquire();
                return steps.run(RESERVE, attempt -> "reserved");
            });
    private int submitted;

    @AfterEach
    void letWorkEnd() {
        mayEnd.release(1_000_000);
    }

    @Test
    void newWorkDoesNotKeepOvertakingABacklog() throws InterruptedException {
        submit(1_500);
        List<Integer> order = new ArrayList<>();

        while (order.size() < 2_500) {
            order.add(next());
            submit(1);
            mayEnd.release();
        }

        assertThat(IntStream.range(0, 1_500).filter(number -> !order.contains(number)))
                .isEmpty();
    }

    @Test
    void scansDoNotStartWorkFromTheMiddleOfABacklog() throws InterruptedException {
        submit(12_000);

        for (int i = 0; i < 3_000; i++) {
            assertThat(next()).isLessThan(5_000);
            if (i % 200 == 0) {
                // Lets a scan find room. Without one the test proves less, and still passes.
                Thread.sleep(30);
            }
            mayEnd.release();
        }
    }

    @Test
    void workThatADeadNodeLeftBetweenStepsGoesBeforeABacklog() throws InterruptedException {
        submit(3_000);
        next();
        AtomicBoolean dead = new AtomicBoolean();
        try (Semel dying = Semel.builder(silentOnce(dead))
                .lease(Duration.ofSeconds(1))
                .storeTimeout(Duration.ofMillis(200))
                .build()) {
            dying.pauseDurableWork();
            define(dying)
                    .waitFor(Duration.ZERO)
                    .steps(RESERVE)
                    .build((number, steps) -> {
                        String reserved = steps.run(RESERVE, attempt -> "reserved");
                        await().until(() -> semel.records()
                                        .find("checkout", CALL)
                                        .orElseThrow()
                                        .finishedSteps()
                                == 1);
                        dead.set(true);
                        return reserved;
                    })
                    .tryRun(CALL, "" + HALF_DONE);
        }
        awaitState(State.QUEUED);

        // The backlog stays as long as it was, so the node never has room to spare.
        await().pollInterval(Duration.ofMillis(50))
                .atMost(Duration.ofSeconds(20))
                .until(() -> {
                    mayEnd.release();
                    int number = next();
                    submit(1);
                    return number == HALF_DONE;
                });
    }

    /** Returns a view of the store that answers nothing once its node is dead. */
    private Store silentOnce(AtomicBoolean dead) {
        return (Store) Proxy.newProxyInstance(
                Store.class.getClassLoader(),
                new Class<?>[] {Store.class},
                (proxy, method, arguments) -> dead.get() && method.getReturnType() == CompletionStage.class
                        ? new CompletableFuture<>()
                        : method.invoke(store, arguments));
    }

    private void submit(int count) {
        for (int i = 0; i < count; i++, submitted++) {
            work.submit(Call.of("key-" + submitted), "" + submitted);
        }
    }

    private int next() throws InterruptedException {
        Integer number = started.poll(1, TimeUnit.MINUTES);
        assertThat(number).as("the next work to start").isNotNull();
        return number;
    }
}
