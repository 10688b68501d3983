package dev.semel.bench.outbox;

import static java.util.concurrent.TimeUnit.MINUTES;

import dev.semel.bench.Turn;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts the broker's answers to one backlog. The clock starts when this is made. */
final class AckCounter {

    private final int expected;
    private final long start = System.nanoTime();
    private final AtomicInteger arrived = new AtomicInteger();
    private final CompletableFuture<Duration> nearlyAll = new CompletableFuture<>();
    private final CompletableFuture<Boolean> all = new CompletableFuture<>();

    AckCounter(int expected) {
        this.expected = expected;
    }

    /** A message that failed is not counted: the relay sends it again, and for a bare producer the wait times out. */
    void note(@Nullable Throwable failure) {
        if (failure != null) {
            return;
        }
        int count = arrived.incrementAndGet();
        if (count == expected - expected / 100) {
            nearlyAll.complete(elapsed());
        }
        if (count == expected) {
            all.complete(true);
        }
    }

    void awaitAll() throws Exception {
        all.get(5, MINUTES);
    }

    /** The turn that ends now. Its p99 is the time by which 99% of the backlog had arrived. */
    Turn turn() {
        return new Turn(expected, elapsed(), nearlyAll.join());
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
