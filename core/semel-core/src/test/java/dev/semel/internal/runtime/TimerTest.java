package dev.semel.internal.runtime;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TimerTest {
    private static final Duration SOON = Timer.HOLDING_TIME.plusMillis(1);
    private static final Duration DISTANT = Duration.ofHours(1);

    private final AtomicInteger schedulingsUntilFailure = new AtomicInteger(-1);
    private final ScheduledThreadPoolExecutor executor = new ScheduledThreadPoolExecutor(1) {
        @Override
        public ScheduledFuture<?> schedule(Runnable task, long delay, TimeUnit unit) {
            if (schedulingsUntilFailure.getAndDecrement() == 0) {
                throw new OutOfMemoryError("for a moment");
            }
            return super.schedule(task, delay, unit);
        }
    };
    private final Timer timer = new Timer(executor);

    TimerTest() {
        executor.setRemoveOnCancelPolicy(true);
    }

    @AfterEach
    void stop() {
        executor.shutdownNow();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 0, 10, 51, 150})
    void aTaskRunsAndNeverEarly(int millis) throws Exception {
        CompletableFuture<Long> ranAt = new CompletableFuture<>();
        long start = System.nanoTime();

        timer.after(Duration.ofMillis(millis), () -> ranAt.complete(System.nanoTime()));

        assertThat(ranAt.get(1, MINUTES) - start).isGreaterThanOrEqualTo(millis * 1_000_000L);
    }

    @Test
    void noTaskIsLostWhileManyThreadsSetAndCancelThem() throws Exception {
        CountDownLatch left = new CountDownLatch(40_000);
        Runnable setMany = () -> IntStream.range(0, 10_000).forEach(i -> {
            timer.after(DISTANT, left::countDown).cancel(false);
            timer.after(SOON, left::countDown);
        });

        IntStream.range(0, 4).forEach(i -> new Thread(setMany).start());

        assertThat(left.await(1, MINUTES)).isTrue();
    }

    @Test
    void aTaskThatIsCancelledSoonNeitherRunsNorReachesTheExecutor() throws Exception {
        CompletableFuture<Boolean> letGo = new CompletableFuture<>();
        executor.execute(letGo::join);
        AtomicInteger runs = new AtomicInteger();

        for (int i = 0; i < 1_000; i++) {
            timer.after(SOON, runs::incrementAndGet).cancel(false);
        }
        letGo.complete(true);
        timer.after(SOON, () -> {}).get(1, MINUTES);

        assertThat(runs).hasValue(0);
        assertThat(executor.getTaskCount()).isLessThan(10);
    }

    @Test
    void laterTasksRunAfterTheExecutorHasFailedACaller() {
        schedulingsUntilFailure.set(0);
        assertThatThrownBy(() -> timer.after(SOON, () -> {})).isInstanceOf(OutOfMemoryError.class);

        assertThat(timer.after(SOON, () -> {})).succeedsWithin(1, MINUTES);
    }

    @Test
    void noTaskIsLostWhenTheExecutorFailsOnItsOwnThread() {
        schedulingsUntilFailure.set(1);

        List<Future<?>> tasks = List.of(timer.after(SOON, () -> {}), timer.after(SOON, () -> {}));

        tasks.forEach(task -> assertThat(task).succeedsWithin(1, MINUTES));
    }

    @Test
    void aTaskThatIsCancelledLateLeavesTheExecutor() throws Exception {
        List<Future<?>> distant = List.of(timer.after(DISTANT, () -> {}), timer.after(DISTANT, () -> {}));
        timer.after(SOON, () -> {}).get(1, MINUTES);
        assertThat(executor.getQueue()).hasSize(2);

        distant.forEach(task -> task.cancel(false));

        assertThat(executor.getQueue()).isEmpty();
    }
}
