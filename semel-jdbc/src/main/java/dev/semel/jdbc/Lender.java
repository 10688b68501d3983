package dev.semel.jdbc;

import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;

/**
 * Gets connections for Semel's own transactions in bounded time. {@code getConnection} can block for as long as the
 * pool or the driver likes, so other threads call it. That also keeps clear of a transaction that a framework has bound
 * to the caller's thread, which Semel must not commit.
 */
final class Lender {
    /** The most threads that may be inside {@code getConnection}. Further callers queue, each for its own time. */
    private static final int MAX_REQUESTS = 64;

    private final DataSource dataSource;
    private final Duration timeout;
    private final ThreadPoolExecutor fetchers = new ThreadPoolExecutor(
            MAX_REQUESTS,
            MAX_REQUESTS,
            10,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Lane.daemons("semel-jdbc-connect"));

    Lender(DataSource dataSource, Duration timeout) {
        this.dataSource = dataSource;
        this.timeout = timeout;
        fetchers.allowCoreThreadTimeOut(true);
    }

    Connection borrow() {
        CompletableFuture<Connection> arrival = new CompletableFuture<>();
        FutureTask<Boolean> request = new FutureTask<>(() -> fetch(arrival), true);
        try {
            fetchers.execute(request);
            return arrival.get(timeout.toNanos(), TimeUnit.NANOSECONDS);
        } catch (ExecutionException e) {
            throw Fault.REFUSED.report("Could not get a connection", e.getCause() == null ? e : e.getCause());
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
        }
    }

    private void fetch(CompletableFuture<Connection> arrival) {
        try {
            arrival.complete(dataSource.getConnection());
        } catch (SQLException | RuntimeException | LinkageError e) {
            arrival.completeExceptionally(e);
        }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Giving back reports its own failure.
    private void withdraw(FutureTask<Boolean> request, CompletableFuture<Connection> arrival) {
        fetchers.remove(request);
        request.cancel(true);
        arrival.thenAccept(SqlTransaction::giveBack);
    }

    void close() {
        fetchers.shutdown();
    }
}
