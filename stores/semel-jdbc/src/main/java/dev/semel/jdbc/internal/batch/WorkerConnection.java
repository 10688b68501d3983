package dev.semel.jdbc.internal.batch;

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
 * Decides when a lane has a connection. Usually it keeps one for good, so that no call queues behind a drained pool.
 * Otherwise it keeps one while any lease that the lane wrote is live, and gives it back once idle. It
 * swaps a long-held one for the pool's sake, but
 * only when the next is in hand. Borrowing and returning can block, so other threads do them.
 *
 * <p>Only the lane's thread calls it.
 */
public final class WorkerConnection {
    private static final Duration FOR_GOOD = Duration.ofDays(36_500);

    /** How long an idle connection is kept, and how long any is kept before a swap. */
    public record Terms(Duration linger, Duration swapAfter) {
        public static final Terms BRIEF = new Terms(Duration.ofMillis(250), Duration.ofSeconds(10));
        public static final Terms OWNED = new Terms(FOR_GOOD, FOR_GOOD);

        /** Always holds a connection, but none for so long that the pool would take it for a leak. */
        public static Terms keeping(DataSource pool) {
            Duration swapAfter = ConnectionPools.leakThreshold(pool)
                    .map(threshold -> threshold.dividedBy(2))
                    .filter(half -> half.compareTo(BRIEF.swapAfter) < 0)
                    .orElse(BRIEF.swapAfter);
            return new Terms(FOR_GOOD, swapAfter);
        }

        boolean keeps() {
            return linger.equals(FOR_GOOD);
        }
    }

    /** The most threads that may be stuck in {@code getConnection}. */
    private static final int MAX_REQUESTS = 8;

    private static final long PRUNE_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A connection that has been idle for this long is tested before use, as a pool would test it. */
    private static final long IDLE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

    /** The least time between requests while the connections that come are refused, since each costs the pool one. */
    private static final long REFUSED_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The time between requests while no task is waiting. */
    private static final long IDLE_PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(500);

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
    private long testedAt = askedAt;
    private boolean refused;
    private boolean suspect;

    /** A request for a connection that has hung for {@code askAgain} is joined by another. */
    WorkerConnection(Callable<Session> source, Executor background, Terms terms, Duration askAgain) {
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
        long now = System.nanoTime();
        boolean idle = leaseEnds.isEmpty() && now - usedAt >= IDLE_NANOS && now - testedAt >= IDLE_NANOS;
        usedAt = now;
        Session held = current;
        tend();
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
            refused = e.getCause() != null && SqlFailure.isFailedCheck(e.getCause());
            throw e;
        } catch (TimeoutException e) {
            return null;
        }
    }

    private void take(Session session) {
        giveBack();
        current = session;
        testedAt = System.nanoTime();
        refused = false;
        suspect = false;
    }

    /** Says, once, that the connection in hand should be checked again, because the one to replace it was refused. */
    boolean becameSuspect() {
        boolean answer = suspect && current != null;
        suspect = false;
        return answer;
    }

    /** Swaps the connection, gives it back or asks for one, if any of those is due. */
    void tend() {
        long now = System.nanoTime();
        if (now - prunedAt >= PRUNE_NANOS) {
            leaseEnds.values().removeIf(end -> end - now <= 0);
            prunedAt = now;
        }
        if (next != null && next.isDone()) {
            // A failure that nobody was waiting for is stale, and a failed swap leaves the old connection in use.
            try {
                take(next.join());
            } catch (CompletionException e) {
                suspect = e.getCause() != null && SqlFailure.isFailedCheck(e.getCause());
            }
            next = null;
        }
        if (leaseEnds.isEmpty() && now - usedAt >= terms.linger().toNanos()) {
            giveBack();
        } else if (next == null && isTimeToAsk(now - askedAt)) {
            ask();
        }
    }

    private boolean isTimeToAsk(long sinceLast) {
        return current == null
                ? terms.keeps() && sinceLast >= IDLE_PAUSE_NANOS
                : sinceLast >= terms.swapAfter().toNanos();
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
    public void leaseStarted(Object lease, Duration term) {
        if (term.isZero() || term.isNegative()) {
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

    /** A connection that is on its way goes too, since it was checked before the trouble began. */
    private void drop(Consumer<Session> spoil) {
        if (next != null && !next.cancel(false)) {
            next.thenAcceptAsync(Session::close, background);
        }
        next = null;
        Session broken = current;
        current = null;
        if (broken != null) {
            background.execute(() -> {
                spoil.accept(broken);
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
