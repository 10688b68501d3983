package dev.semel.jdbc.internal.transaction;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.semel.internal.Causes;
import dev.semel.internal.DaemonThreads;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;

/**
 * Gets connections for Semel's own transactions within a time limit. {@code getConnection} can block without limit, so
 * other threads call it. That also avoids a transaction that a framework has bound to the caller's thread, which Semel
 * must not commit.
 *
 * <p>Two thread switches are slow compared with a short transaction. So while calls overlap, a call that ends briefly
 * keeps its connection for the next. A single caller's connection goes straight back to the pool.
 */
final class TransactionConnections {
    /** A connection, and when the data source gave it. */
    record Borrowed(Connection connection, long since) {}

    /** The most threads that may be inside {@code getConnection}. Further callers queue, each within its timeout. */
    private static final int MAX_REQUESTS = 64;

    private static final long SPARE_NANOS = MILLISECONDS.toNanos(5);
    private static final long MAX_REUSE_AGE_NANOS = MILLISECONDS.toNanos(100);

    /** A wait this long means that the pool is exhausted. Then its own queue is the fair way to share connections. */
    private static final long EXHAUSTED_NANOS = MILLISECONDS.toNanos(20);

    private final DataSource dataSource;
    private final Duration timeout;
    private final Queue<Borrowed> spares = new ConcurrentLinkedQueue<>();
    private final Queue<Long> waitingSince = new ConcurrentLinkedQueue<>();
    private final AtomicInteger inUse = new AtomicInteger();
    private final AtomicBoolean returnIsDue = new AtomicBoolean();
    private final ThreadPoolExecutor fetchers = new ThreadPoolExecutor(
            MAX_REQUESTS,
            MAX_REQUESTS,
            10,
            SECONDS,
            new LinkedBlockingQueue<>(),
            DaemonThreads.named("semel-jdbc-connect"));
    private final ScheduledThreadPoolExecutor returner =
            new ScheduledThreadPoolExecutor(1, DaemonThreads.named("semel-jdbc-return"));

    TransactionConnections(DataSource dataSource, Duration timeout) {
        this.dataSource = dataSource;
        this.timeout = timeout;
        fetchers.allowCoreThreadTimeOut(true);
    }

    Borrowed borrow() {
        Borrowed spare = spares.poll();
        Borrowed borrowed = spare != null ? spare : new Borrowed(request(), System.nanoTime());
        inUse.incrementAndGet();
        return borrowed;
    }

    /** Takes a connection back. It is {@code unchanged} if a pool would find nothing on it to reset. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing a connection reports its own failure.
    void giveBack(Borrowed borrowed, boolean unchanged) {
        long now = System.nanoTime();
        boolean overlaps = inUse.decrementAndGet() > 0;
        Long longestWaiter = waitingSince.peek();
        boolean exhausted = longestWaiter != null && now - longestWaiter > EXHAUSTED_NANOS;
        if (!unchanged || !overlaps || exhausted || now - borrowed.since() > MAX_REUSE_AGE_NANOS) {
            close(borrowed.connection());
            return;
        }
        spares.add(borrowed);
        if (returnIsDue.compareAndSet(false, true)) {
            try {
                returner.schedule(this::returnSpares, SPARE_NANOS, NANOSECONDS);
            } catch (RejectedExecutionException closed) {
                returnSpares();
            }
        }
    }

    /** Returns whether the data source gives one connection, and then no other in time. */
    @SuppressWarnings("ReferenceEquality") // A data source that lends one connection to all gives the same object.
    boolean lendsOnlyOne() {
        Connection first;
        try {
            first = request();
        } catch (StoreException downOrBusy) {
            return false;
        }
        try {
            Connection second = request();
            close(second);
            return second == first;
        } catch (StoreException noOther) {
            return true;
        } finally {
            close(first);
        }
    }

    private void returnSpares() {
        returnIsDue.set(false);
        for (Borrowed spare = spares.poll(); spare != null; spare = spares.poll()) {
            close(spare.connection());
        }
    }

    private Connection request() {
        CompletableFuture<Connection> arrival = new CompletableFuture<>();
        FutureTask<Boolean> request = new FutureTask<>(() -> fetch(arrival), true);
        Long start = System.nanoTime();
        waitingSince.add(start);
        try {
            fetchers.execute(request);
            return arrival.get(timeout.toNanos(), NANOSECONDS);
        } catch (ExecutionException e) {
            throw SqlFailure.REFUSED.report("Could not get a connection", Causes.causeOrSelf(e));
        } catch (RejectedExecutionException e) {
            throw new StoreException(Kind.NOT_APPLIED, "The store has been closed");
        } catch (TimeoutException e) {
            cancel(request, arrival);
            throw new StoreException(
                    Kind.NOT_APPLIED,
                    "No connection came within " + timeout.toMillis()
                            + " ms. The database is down, or every connection of the pool is in use."
                            + " The store keeps one while a leased call runs, so a database step needs a pool of two or more");
        } catch (InterruptedException e) {
            cancel(request, arrival);
            Thread.currentThread().interrupt();
            throw new StoreException(Kind.NOT_APPLIED, "Interrupted while waiting for a connection", e);
        } finally {
            waitingSince.remove(start);
        }
    }

    private void fetch(CompletableFuture<Connection> arrival) {
        try {
            arrival.complete(dataSource.getConnection());
        } catch (SQLException | RuntimeException | LinkageError e) {
            arrival.completeExceptionally(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Closing a connection reports its own failure.
    private void cancel(FutureTask<Boolean> request, CompletableFuture<Connection> arrival) {
        fetchers.remove(request);
        request.cancel(true);
        arrival.thenAccept(TransactionConnections::close);
    }

    private static void close(Connection connection) {
        Sql.quietly(connection::close);
    }

    void close() {
        fetchers.shutdown();
        returner.shutdown();
        returnSpares();
    }
}
