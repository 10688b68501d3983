package dev.semel.internal.runtime;

import dev.semel.internal.BackOff;
import dev.semel.internal.Threads;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.FormatException;
import dev.semel.store.RecordId;
import dev.semel.store.Store;
import dev.semel.store.StoredRecord;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One Semel's dealings with its store: each in bounded time, and only so many at once. */
public final class StoreClient {
    /** Hears how long the store took over each request about a record. */
    public interface Timings {
        /** A request has ended. */
        void add(String request, Duration took, boolean failed);
    }

    private final Store store;
    private final @Nullable Timings timings;
    private final Duration timeout;
    private final int maxInFlight;
    private final AtomicInteger inFlight = new AtomicInteger();
    private final Semaphore watchers;
    private volatile boolean closing;
    private volatile boolean closed;

    /** A node that gives each request to {@code store} the time {@code timeout}. */
    public StoreClient(Store store, Duration timeout, int maxInFlight, @Nullable Timings timings) {
        this.store = store;
        this.timings = timings;
        this.timeout = timeout;
        this.maxInFlight = maxInFlight;
        this.watchers = new Semaphore(maxInFlight);
    }

    /** The store itself. */
    public Store store() {
        return store;
    }

    /** How long one request to the store may take. */
    public Duration timeout() {
        return timeout;
    }

    /** Reads and decodes a record. */
    public CompletableFuture<Optional<DecodedRecord>> read(RecordId id) {
        return Stages.within(timeout, () -> timed("read", () -> store.read(id)))
                .thenApply(found -> found.map(DecodedRecord::of));
    }

    /** Reads a record for one who wants to know only whether it is theirs: what this node cannot read is not. */
    public CompletableFuture<Optional<DecodedRecord>> readIfReadable(RecordId id) {
        return read(id).exceptionallyCompose(failure -> Stages.causeOf(failure) instanceof FormatException
                ? CompletableFuture.completedFuture(Optional.empty())
                : CompletableFuture.failedFuture(failure));
    }

    /** Overwrites a record that still has {@code stamp}. */
    public CompletableFuture<Boolean> replace(long stamp, Write write, Duration limit) {
        return Stages.within(limit, () -> replace(stamp, write));
    }

    /** Overwrites a record, for a sender that has a use for an answer that comes late. */
    public CompletionStage<Boolean> replace(long stamp, Write write) {
        return timed("replace", () -> store.replace(stamp, write));
    }

    /** Claims a record, for a sender that has a use for an answer that comes late. */
    public CompletionStage<Optional<StoredRecord>> claim(Write write) {
        return timed("claim", () -> store.claim(write));
    }

    /** Deletes a record that still has {@code stamp}. */
    public CompletableFuture<Boolean> remove(RecordId id, long stamp) {
        return Stages.within(timeout, () -> timed("remove", () -> store.remove(id, stamp)));
    }

    private <V> CompletionStage<V> timed(String name, Supplier<CompletionStage<V>> request) {
        Timings heard = timings;
        if (heard == null) {
            return request.get();
        }
        long start = Threads.nanoTime();
        CompletionStage<V> answer = request.get();
        answer.whenComplete(
                (value, failure) -> heard.add(name, Duration.ofNanos(Threads.nanoTime() - start), failure != null));
        return answer;
    }

    /**
     * Counts a call in, unless the limit is reached. Writes that outlive their call count too, so an outage cannot
     * pile up more of them than this node can see through.
     */
    public boolean tryEnter() {
        if (inFlight.incrementAndGet() <= maxInFlight) {
            return true;
        }
        leave();
        return false;
    }

    /** Counts in a write that must be made whatever the limit. */
    public void enter() {
        inFlight.incrementAndGet();
    }

    /** Counts a call or a write out. */
    public void leave() {
        inFlight.decrementAndGet();
    }

    /** Bounds the watches for claims that may yet arrive. They do not count against new calls. */
    public Semaphore watchers() {
        return watchers;
    }

    /** The limit on calls in flight. */
    public int maxInFlight() {
        return maxInFlight;
    }

    /** Whether new calls are refused. */
    public boolean isClosing() {
        return closing;
    }

    /** Whether writes that fail are given up. */
    public boolean isClosed() {
        return closed;
    }

    /**
     * Refuses new calls, and waits up to {@code grace} for what is in flight.
     *
     * @return how many calls and writes were left
     */
    public int close(Duration grace) {
        closing = true;
        long deadline = Threads.nanoTime() + grace.toNanos();
        BackOff pauses = BackOff.forWaiting();
        try {
            while (!closed && inFlight.get() > 0 && deadline - Threads.nanoTime() > 0) {
                TimeUnit.NANOSECONDS.sleep(pauses.nextBefore(deadline).toNanos());
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        closed = true;
        return inFlight.get();
    }
}
