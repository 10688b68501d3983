package dev.semel.bench;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts the messages of one backlog as they arrive. The clock starts when this is made. */
public final class BacklogClock {

    private final int expected;
    private final long start = System.nanoTime();
    private final AtomicInteger arrived = new AtomicInteger();
    private final CompletableFuture<Duration> nearlyAll = new CompletableFuture<>();
    private final CompletableFuture<Boolean> all = new CompletableFuture<>();

    public BacklogClock(int expected) {
        this.expected = expected;
    }

    /** A message that failed is not counted: either it is sent again, or the wait times out. */
    public void note(@Nullable Throwable failure) {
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

    public void awaitAll() throws Exception {
        all.get(5, MINUTES);
    }

    /** The turn that ends now. Its p99 is the time by which 99% of the backlog had arrived. */
    public Turn turn() {
        return new Turn(expected, elapsed(), nearlyAll.join());
    }

    private Duration elapsed() {
        return Duration.ofNanos(System.nanoTime() - start);
    }
}
