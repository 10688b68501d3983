package dev.semel.id;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;

/** Draws IDs and checks them. */
final class Ids {

    /** Long enough for a loaded machine. */
    static final Duration TIMEOUT = Duration.ofMinutes(1);
    /** For a wait that is meant to run out. */
    static final Duration SHORT_WAIT = Duration.ofMillis(50);

    private Ids() {}

    static long[] draw(LongSupplier generator, int count) {
        return LongStream.generate(generator).limit(count).toArray();
    }

    /** Starts the tasks together, and returns their results in order. */
    static <T> List<T> inParallel(int threads, IntFunction<T> task) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(threads);
        try {
            CyclicBarrier start = new CyclicBarrier(threads);
            List<Callable<T>> calls = IntStream.range(0, threads)
                    .<Callable<T>>mapToObj(thread -> () -> {
                        start.await();
                        return task.apply(thread);
                    })
                    .toList();
            List<T> results = new ArrayList<>();
            for (Future<T> result : pool.invokeAll(calls)) {
                results.add(result.get());
            }
            return results;
        } finally {
            pool.shutdownNow();
        }
    }

    /** Repeats a call that a short {@code maxWait} or a recent fault may make fail at first. */
    static <T> T eventually(Callable<T> call) {
        return await().atMost(TIMEOUT)
                .pollDelay(Duration.ZERO)
                .ignoreException(IdException.class)
                .until(call, result -> true);
    }

    static void assertRising(long... ids) {
        for (int i = 1; i < ids.length; i++) {
            if (ids[i] <= ids[i - 1]) {
                throw new AssertionError("ID number " + i + " is " + ids[i] + ", after " + ids[i - 1]);
            }
        }
    }

    static void assertUnique(List<long[]> batches) {
        assertThat(duplicatesIn(batches)).as("IDs issued a second time").isZero();
    }

    static long duplicatesIn(List<long[]> batches) {
        long[] all = new long[batches.stream().mapToInt(batch -> batch.length).sum()];
        int filled = 0;
        for (long[] batch : batches) {
            System.arraycopy(batch, 0, all, filled, batch.length);
            filled += batch.length;
        }
        Arrays.sort(all);
        return IntStream.range(1, all.length).filter(i -> all[i] == all[i - 1]).count();
    }

    /** Calls at most 600 times. */
    static void awaitRefusal(IdException.Reason reason, ThrowingCallable call) {
        await().atMost(TIMEOUT).pollInterval(TIMEOUT.dividedBy(600)).untilAsserted(() -> assertRefused(reason, call));
    }

    /** Returns the message. */
    static String assertRefused(IdException.Reason reason, ThrowingCallable call) {
        IdException refusal = catchThrowableOfType(IdException.class, call);
        assertThat(refusal).as("a refusal for %s", reason).isNotNull();
        assertThat(refusal.reason()).as(refusal.getMessage()).isEqualTo(reason);
        return refusal.getMessage();
    }
}
