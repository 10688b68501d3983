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
 * Gets connections for Semel's own transactions in bounded time. {@code getConnection} can block for as long as the
 * pool or the driver likes, so other threads call it. That also keeps clear of a transaction that a framework has bound
 * to the caller's thread, which Semel must not commit.
 *
 * <p>Two thread switches are dear beside a short transaction. So while calls overlap, one that ends leaves its
 * connection for the next, though only briefly. A lone caller's goes straight back.
 */
final class TransactionConnections {
    /** A connection, and when the data source gave it. */
    record Loan(Connection connection, long since) {}

    /** The most threads that may be inside {@code getConnection}. Further callers queue, each for its own time. */
    private static final int MAX_REQUESTS = 64;

    private static final long SPARE_NANOS = MILLISECONDS.toNanos(5);
    private static final long PASS_ON_NANOS = MILLISECONDS.toNanos(100);

    /** A wait this long means that the pool is drained, and then its own queue is the fair way to share. */
    private static final long DRAINED_NANOS = MILLISECONDS.toNanos(20);

    private final DataSource dataSource;
    private final Duration timeout;
    private final Queue<Loan> spares = new ConcurrentLinkedQueue<>();
    private final Queue<Long> waitingSince = new ConcurrentLinkedQueue<>();
    private final AtomicInteger lent = new AtomicInteger();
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

    Loan borrow() {
        Loan spare = spares.poll();
        Loan loan = spare != null ? spare : new Loan(request(), System.nanoTime());
        lent.incrementAndGet();
        return loan;
    }

    /** Ends a loan. A connection is {@code pristine} if a pool would find nothing on it to reset. */
    @SuppressWarnings("FutureReturnValueIgnored") // Closing a connection reports its own failure.
    void giveBack(Loan loan, boolean pristine) {
        long now = System.nanoTime();
        boolean overlaps = lent.decrementAndGet() > 0;
        Long longestWaiter = waitingSince.peek();
        boolean drained = longestWaiter != null && now - longestWaiter > DRAINED_NANOS;
        if (!pristine || !overlaps || drained || now - loan.since() > PASS_ON_NANOS) {
            close(loan.connection());
            return;
        }
        spares.add(loan);
        if (returnIsDue.compareAndSet(false, true)) {
            try {
                returner.schedule(this::returnSpares, SPARE_NANOS, NANOSECONDS);
            } catch (RejectedExecutionException closed) {
                returnSpares();
            }
        }
    }

    private void returnSpares() {
        returnIsDue.set(false);
        for (Loan spare = spares.poll(); spare != null; spare = spares.poll()) {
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
            withdraw(request, arrival);
            throw new StoreException(
                    Kind.NOT_APPLIED,
                    "No connection came within " + timeout.toMillis()
                            + " ms. The database is down, or every connection of the pool is in use");
        } catch (InterruptedException e) {
            withdraw(request, arrival);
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
    private void withdraw(FutureTask<Boolean> request, CompletableFuture<Connection> arrival) {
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
