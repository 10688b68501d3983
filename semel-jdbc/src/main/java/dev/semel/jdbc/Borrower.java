package dev.semel.jdbc;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a lane has a connection. It keeps one while any lease that the lane wrote is live, so that a renewal
 * never queues behind a drained pool, and gives it back once idle. It swaps a long-held one for the pool's sake, but
 * only when the next is in hand. Borrowing and returning can block, so other threads do them.
 *
 * <p>Only the lane's thread calls it.
 */
final class Borrower {
    static final Duration FOR_GOOD = Duration.ofDays(36_500);

    /** How long an idle connection is kept, and how long any is kept before a swap. */
    record Terms(Duration linger, Duration swapAfter) {
        static final Terms POOLED = new Terms(Duration.ofMillis(250), Duration.ofSeconds(10));
        static final Terms OWNED = new Terms(FOR_GOOD, FOR_GOOD);
    }

    /** The most threads that may be stuck in {@code getConnection}. */
    private static final int MAX_REQUESTS = 8;

    private static final long PRUNE_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final Callable<Session> source;
    private final Executor background;
    private final Terms terms;
    private final long askAgainNanos;
    private final Semaphore requests = new Semaphore(MAX_REQUESTS);
    private final Map<Object, Long> leaseEnds = new HashMap<>();

    private @Nullable Session current;
    private @Nullable CompletableFuture<Session> next;
    private long askedAt = System.nanoTime();
    private long usedAt = askedAt;
    private long prunedAt = askedAt;

    /** A request for a connection that has hung for {@code askAgain} is joined by another. */
    Borrower(Callable<Session> source, Executor background, Terms terms, Duration askAgain) {
        this.source = source;
        this.background = background;
        this.terms = terms;
        this.askAgainNanos = askAgain.toNanos();
    }

    /**
     * The connection, or null if none comes within {@code nanos}.
     *
     * @throws ExecutionException with the data source's failure
     */
    @Nullable
    Session borrow(long nanos) throws ExecutionException, InterruptedException {
        usedAt = System.nanoTime();
        tend();
        if (current != null) {
            return current;
        }
        CompletableFuture<Session> arrival = next == null || usedAt - askedAt >= askAgainNanos ? ask() : next;
        try {
            current = arrival.get(nanos, TimeUnit.NANOSECONDS);
            next = null;
            return current;
        } catch (ExecutionException e) {
            next = null;
            throw e;
        } catch (TimeoutException e) {
            return null;
        }
    }

    /** Swaps the connection or gives it back, if either is due. */
    void tend() {
        long now = System.nanoTime();
        if (now - prunedAt >= PRUNE_NANOS) {
            leaseEnds.values().removeIf(end -> end - now <= 0);
            prunedAt = now;
        }
        if (next != null && next.isDone()) {
            // A failure that nobody was waiting for is stale, and a failed swap leaves the old connection in use.
            if (!next.isCompletedExceptionally()) {
                giveBack();
                current = next.join();
            }
            next = null;
        }
        if (leaseEnds.isEmpty() && now - usedAt >= terms.linger().toNanos()) {
            giveBack();
        } else if (current != null
                && next == null
                && now - askedAt >= terms.swapAfter().toNanos()) {
            ask();
        }
    }

    private CompletableFuture<Session> ask() {
        CompletableFuture<Session> arrival = next == null ? new CompletableFuture<>() : next;
        next = arrival;
        if (requests.tryAcquire()) {
            askedAt = System.nanoTime();
            background.execute(() -> fetch(arrival));
        }
        return arrival;
    }

    private void fetch(CompletableFuture<Session> arrival) {
        try {
            Session session = source.call();
            if (!arrival.complete(session)) {
                session.close();
            }
        } catch (Exception | LinkageError e) {
            arrival.completeExceptionally(e);
        } finally {
            requests.release();
        }
    }

    /** Notes that a lease, on a record or a name, will need renewing within its term. */
    void leaseStarted(Object lease, Duration term) {
        if (term.isZero() || term.isNegative()) {
            leaseEnded(lease);
        } else {
            leaseEnds.put(lease, System.nanoTime() + term.toNanos());
        }
    }

    void leaseEnded(Object lease) {
        leaseEnds.remove(lease);
    }

    /** Drops a connection whose state is unknown. */
    void discard() {
        Session broken = current;
        current = null;
        if (broken != null) {
            background.execute(() -> {
                broken.abort();
                broken.close();
            });
        }
    }

    private void giveBack() {
        if (current != null) {
            background.execute(current::close);
            current = null;
        }
    }

    /** Gives back the connection before it returns, and any that is still on its way when that arrives. */
    void close() {
        if (next != null && !next.cancel(false)) {
            next.thenAccept(Session::close);
        }
        if (current != null) {
            current.close();
        }
    }
}
