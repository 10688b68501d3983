package dev.semel.jdbc.internal.batch;

import dev.semel.internal.Causes;
import dev.semel.jdbc.internal.sql.ConnectionPools;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.SqlFailure;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a worker holds a connection. Usually it always holds one, so that no call waits for an exhausted pool.
 * Otherwise it holds one while any lease that the worker wrote is live, and returns it when idle. It replaces an old
 * connection so that the pool can retire it, but only once the next one has arrived. Borrowing and returning can block,
 * so other threads do both.
 *
 * <p>Only the thread that holds the worker's lock calls it.
 */
public final class WorkerConnection {
    private static final Duration FOREVER = Duration.ofDays(36_500);

    /** How long an idle connection is kept, and how long any connection is kept before it is replaced. */
    public record HoldPolicy(Duration idleTimeout, Duration swapAfter) {
        public static final HoldPolicy BRIEF = new HoldPolicy(Duration.ofMillis(250), Duration.ofSeconds(10));
        public static final HoldPolicy OWNED = new HoldPolicy(FOREVER, FOREVER);

        /** Always holds a connection, but replaces it before the pool would report a leak. */
        public static HoldPolicy always(DataSource pool) {
            Duration swapAfter = ConnectionPools.leakThreshold(pool)
                    .map(threshold -> threshold.dividedBy(2))
                    .filter(half -> half.compareTo(BRIEF.swapAfter) < 0)
                    .orElse(BRIEF.swapAfter);
            return new HoldPolicy(FOREVER, swapAfter);
        }

        boolean alwaysHolds() {
            return idleTimeout.equals(FOREVER);
        }
    }

    /** The most threads that may be stuck in {@code getConnection}. */
    private static final int MAX_PENDING_CONNECTS = 8;

    /** A longer term, such as that of queued work or a freed key, has no renewal that could not wait for the pool. */
    private static final Duration MAX_URGENT_TERM = Duration.ofHours(1);

    private static final long PRUNE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A connection that has been idle for this long is tested before use, as a pool would test it. */
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The minimum time between requests while new connections fail their checks, since the pool loses each one. */
    private static final long REFUSED_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The time between requests for a connection while the worker is idle. */
    private static final long IDLE_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    private final Callable<Session> source;
    private final Executor background;
    private final HoldPolicy holdPolicy;
    private final long askAgainNanos;
    private final Semaphore pendingConnects = new Semaphore(MAX_PENDING_CONNECTS);
    private final Map<Object, Long> leaseEnds = new HashMap<>();

    private @Nullable Session current;
    private @Nullable CompletableFuture<Session> next;
    private long askedAt = System.nanoTime();
    private long usedAt = askedAt;
    private long prunedAt = askedAt;
    private long testedAt = askedAt;
    private boolean refused;
    private boolean recheck;

    /** If a request for a connection hangs for {@code askAgain}, another is made as well. */
    WorkerConnection(Callable<Session> source, Executor background, HoldPolicy holdPolicy, Duration askAgain) {
        this.source = source;
        this.background = background;
        this.holdPolicy = holdPolicy;
        this.askAgainNanos = askAgain.toNanos();
    }

    /**
     * Returns the connection, or null if none arrives within {@code nanos}.
     *
     * @throws ExecutionException with the data source's failure
     */
    @Nullable
    Session borrow(long nanos) throws ExecutionException, InterruptedException {
        long now = System.nanoTime();
        boolean idle = needsTest(now);
        usedAt = now;
        Session held = current;
        maintain();
        if (idle && held != null && held.equals(current) && !held.isAlive()) {
            discard();
        }
        if (current != null) {
            return current;
        }
        if (refused && next == null) {
            TimeUnit.NANOSECONDS.sleep(askedAt + REFUSED_PAUSE_NANOS - now);
        }
        CompletableFuture<Session> arrival = next == null || usedAt - askedAt >= askAgainNanos ? ask() : next;
        try {
            Session session = arrival.get(nanos, TimeUnit.NANOSECONDS);
            next = null;
            take(session);
            return session;
        } catch (ExecutionException e) {
            next = null;
            refused = SqlFailure.isFailedCheck(Causes.causeOrSelf(e));
            throw e;
        } catch (TimeoutException e) {
            return null;
        }
    }

    /** Returns the connection if it can be used at once, and otherwise null. It never blocks. */
    @Nullable
    Session borrowIfReady() {
        long now = System.nanoTime();
        if (current == null || needsTest(now)) {
            return null;
        }
        usedAt = now;
        return current;
    }

    private boolean needsTest(long now) {
        return leaseEnds.isEmpty() && now - usedAt >= IDLE_NANOS && now - testedAt >= IDLE_NANOS;
    }

    private void take(Session session) {
        giveBack();
        current = session;
        testedAt = System.nanoTime();
        refused = false;
        recheck = false;
    }

    /** Returns true, once, if the current connection should be checked again because its replacement failed a check. */
    boolean takeRecheckFlag() {
        boolean needed = recheck && current != null;
        recheck = false;
        return needed;
    }

    /** Replaces, returns or requests a connection, if any of those is due. */
    void maintain() {
        long now = System.nanoTime();
        if (now - prunedAt >= PRUNE_NANOS) {
            leaseEnds.values().removeIf(end -> end - now <= 0);
            prunedAt = now;
        }
        if (next != null && next.isDone()) {
            // Nobody was waiting for this connection, so a failure is not reported. The old connection stays in use.
            try {
                take(next.join());
            } catch (CompletionException e) {
                recheck = SqlFailure.isFailedCheck(Causes.causeOrSelf(e));
            }
            next = null;
        }
        if (leaseEnds.isEmpty() && now - usedAt >= holdPolicy.idleTimeout().toNanos()) {
            giveBack();
        } else if (next == null && isTimeToAsk(now - askedAt)) {
            ask();
        }
    }

    private boolean isTimeToAsk(long sinceLast) {
        return current == null
                ? holdPolicy.alwaysHolds() && sinceLast >= IDLE_PAUSE_NANOS
                : sinceLast >= holdPolicy.swapAfter().toNanos();
    }

    private CompletableFuture<Session> ask() {
        CompletableFuture<Session> arrival = next == null ? new CompletableFuture<>() : next;
        next = arrival;
        if (pendingConnects.tryAcquire()) {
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
            pendingConnects.release();
        }
    }

    /** Records that a lease, on a record or a name, must be renewed within its term. */
    public void leaseStarted(Object lease, Duration term) {
        if (term.isZero() || term.isNegative() || term.compareTo(MAX_URGENT_TERM) > 0) {
            leaseEnded(lease);
        } else {
            leaseEnds.put(lease, System.nanoTime() + term.toNanos());
        }
    }

    public void leaseEnded(Object lease) {
        leaseEnds.remove(lease);
    }

    /** Drops a connection whose state is unknown. */
    void discard() {
        drop(Session::abort);
    }

    /** Drops a connection that leads to the wrong server. */
    void evict() {
        refused = true;
        drop(Session::evict);
    }

    /** Also drops a connection that is still arriving, because it was checked before the failure. */
    private void drop(Consumer<Session> invalidate) {
        if (next != null && !next.cancel(false)) {
            next.thenAcceptAsync(Session::close, background);
        }
        next = null;
        Session broken = current;
        current = null;
        if (broken != null) {
            background.execute(() -> {
                invalidate.accept(broken);
                broken.close();
            });
        }
    }

    void giveBack() {
        if (current != null) {
            background.execute(current::close);
            current = null;
        }
    }

    /** Returns the current connection now, and a requested one when it arrives. */
    void close() {
        if (next != null && !next.cancel(false)) {
            next.thenAccept(Session::close);
        }
        if (current != null) {
            current.close();
            current = null;
        }
    }
}
