package dev.semel.jdbc.internal.batch;

import dev.semel.internal.Causes;
import dev.semel.internal.DaemonThreads;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.Edit;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.Write;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * One thread and one connection that send a store's requests to the database.
 *
 * <p>The thread sends all waiting requests as one batch, so callers share statements and commits under load, and a
 * single caller waits for nobody. If the database refuses a batch, each request is tried alone, so that only the bad
 * write fails. A request that meets a lock is tried again later, and the others continue.
 *
 * <p>A watchdog limits the time of every request, even if the thread is stuck. A request that is still queued after two
 * thirds of the timeout fails as not applied and is never sent. One that was sent fails as unknown at the timeout.
 */
public final class RequestWorker implements AutoCloseable {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The longest that a large request waits for a connection of its own. */
    private static final long MAX_LARGE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record SentBatch(List<StoreRequest<?>> requests, Session session, long sentAt) {}

    private final DatabaseTraits dialect;
    private final BatchProtocol protocol;
    private final Durability durability;
    private final Duration timeout;
    private final RequestQueue queue;
    private final WorkerConnection heldConnection;
    private final ExecutorService background;
    private final ScheduledExecutorService watchdog;
    private final Thread thread;
    private final AtomicReference<@Nullable SentBatch> inFlight = new AtomicReference<>();
    private volatile boolean connecting;
    private volatile @Nullable RequestWorker largeWorker;
    private volatile @Nullable RequestWorker fallback;

    RequestWorker(String name, SessionFactory sessions, WorkerConnection.HoldPolicy holdPolicy) {
        this.dialect = sessions.dialect();
        this.protocol = sessions.protocol();
        this.durability = sessions.durability();
        this.timeout = sessions.timeout();
        this.queue = new RequestQueue(timeout.toNanos() / 3 * 2);
        this.background = Executors.newCachedThreadPool(DaemonThreads.named(name + "-background"));
        this.heldConnection = new WorkerConnection(sessions::open, background, holdPolicy, timeout);
        this.watchdog = Executors.newSingleThreadScheduledExecutor(DaemonThreads.named(name + "-watchdog"));
        this.thread = DaemonThreads.create(name, this::run);
        watchdog.scheduleWithFixedDelay(this::watch, TICK_NANOS, TICK_NANOS, TimeUnit.NANOSECONDS);
        thread.start();
    }

    /** Passes large requests to another worker, which passes them back if it cannot get a connection. */
    void sendLargeTo(RequestWorker other) {
        other.fallback = this;
        largeWorker = other;
    }

    /** Waits, within the timeout, until the worker has a connection or has failed to get one. */
    void awaitConnection() {
        submit(StoreRequest.Purpose.READ, connection -> true)
                .exceptionally(failure -> false)
                .toCompletableFuture()
                .join();
    }

    public <T> CompletionStage<T> submit(StoreRequest<T> request) {
        if (!reroute(request)) {
            queue.add(request);
        }
        return request.future;
    }

    private boolean reroute(StoreRequest<?> request) {
        RequestWorker other = largeWorker;
        if (other == null || request.rerouted || !request.isLarge()) {
            return false;
        }
        request.rerouted = true;
        other.queue.add(request);
        return true;
    }

    public <T> CompletionStage<T> submit(StoreRequest.Purpose purpose, Sql.Work<T> work) {
        return submit(purpose, 0, work);
    }

    /** Submits work that sends this many bytes, and so may run on the worker for large requests. */
    public <T> CompletionStage<T> submit(StoreRequest.Purpose purpose, long bytes, Sql.Work<T> work) {
        return submit(new StoreRequest.Standalone<>(purpose, bytes, work));
    }

    /** Tracks the lease of a record that submitted work has edited, unless that ran on the worker for large requests. */
    public void trackLease(Edit edit) {
        if (!Thread.currentThread().equals(thread)) {
            return;
        }
        Write write = edit.write();
        if (write == null) {
            heldConnection.leaseEnded(edit.id());
        } else {
            trackLease(write, Set.of(edit.id()));
        }
    }

    /** Only submitted work may use the result, because that runs on the worker's thread. */
    public WorkerConnection heldConnection() {
        return heldConnection;
    }

    private void run() {
        try {
            while (!queue.isDrained()) {
                try {
                    sendNext();
                } catch (InterruptedException e) {
                    // Only close() stops the worker. This interrupt came from a caller's callback, which ran on this
                    // thread.
                }
            }
        } finally {
            queue.close();
            fail(queue.removeAll(), new StoreException(Kind.NOT_APPLIED, "The store is closed"));
            heldConnection.close();
            watchdog.shutdown();
            background.shutdown();
        }
    }

    private void sendNext() throws InterruptedException {
        if (heldConnection.takeRecheckFlag()) {
            queue.add(new StoreRequest.Standalone<>(StoreRequest.Purpose.READ, 0, connection -> {
                durability.check(connection);
                return true;
            }));
        }
        if (!queue.awaitReady(TICK_NANOS)) {
            heldConnection.maintain();
            return;
        }
        Session session;
        try {
            session = heldConnection.borrow(TICK_NANOS);
        } catch (ExecutionException e) {
            Throwable cause = Causes.causeOrSelf(e);
            String what = SqlFailure.isFailedCheck(cause)
                    ? "Could not use the database"
                    : "Could not connect to the database";
            returnToFallback(0);
            fail(queue.removeAll(), SqlFailure.REFUSED.report(what, cause));
            return;
        }
        connecting = session == null;
        if (session == null) {
            returnToFallback(Math.min(timeout.toNanos() / 6, MAX_LARGE_WAIT_NANOS));
        } else {
            RequestBatch batch = new RequestBatch(protocol.mixesWrites());
            queue.fill(batch);
            if (!batch.requests().isEmpty()) {
                send(batch, session);
            }
        }
    }

    private void returnToFallback(long waitedNanos) {
        RequestWorker other = fallback;
        if (other != null) {
            queue.removeOlderThan(waitedNanos).forEach(other.queue::add);
        }
    }

    private void send(RequestBatch batch, Session session) {
        inFlight.set(new SentBatch(batch.requests(), session, System.nanoTime()));
        try {
            durability.checkFiles();
            if (batch.requests().get(0) instanceof StoreRequest.Standalone<?> standalone) {
                sendStandalone(standalone, session);
            } else {
                RequestBatch.Result result = protocol.apply(session.connection(), batch);
                if (!result.written().isEmpty()) {
                    SqlFailure.runAfterWrite(() -> durability.afterCommit(session.connection()));
                }
                inFlight.set(null);
                if (fallback == null) {
                    trackLeases(batch, result.written());
                }
                putBack(batch.complete(result));
            }
        } catch (SQLException | RuntimeException | Error e) {
            inFlight.set(null);
            recover(batch.requests(), e);
        }
    }

    private <T> void sendStandalone(StoreRequest.Standalone<T> standalone, Session session) throws SQLException {
        T result = standalone.work.run(session.connection());
        if (standalone.purpose != StoreRequest.Purpose.READ) {
            SqlFailure.runAfterWrite(() -> durability.afterCommit(session.connection()));
        }
        inFlight.set(null);
        standalone.future.complete(result);
    }

    private void trackLeases(RequestBatch batch, Set<RecordId> written) {
        batch.claims().forEach(write -> trackLease(write, written));
        batch.replacements().forEach(replace -> trackLease(replace.write, written));
        batch.removals().stream()
                .map(remove -> remove.id)
                .filter(written::contains)
                .forEach(heldConnection::leaseEnded);
    }

    private void trackLease(Write write, Set<RecordId> written) {
        Duration term = write.completed() ? Duration.ZERO : write.term();
        if (term != null && written.contains(write.id())) {
            heldConnection.leaseStarted(write.id(), term);
        }
    }

    private void recover(List<StoreRequest<?>> requests, Throwable failure) {
        SqlFailure kind = SqlFailure.of(dialect, failure);
        if (kind == SqlFailure.UNKNOWN) {
            durability.commitAbandoned();
            heldConnection.discard();
            failUnconfirmed(requests, "The database did not confirm the operation", failure);
        } else if (kind == SqlFailure.WRONG_SERVER || kind == SqlFailure.NOT_DURABLE) {
            if (kind == SqlFailure.WRONG_SERVER) {
                heldConnection.evict();
            } else {
                heldConnection.giveBack();
            }
            fail(requests, kind.report("Could not use the database", failure));
        } else if (kind != SqlFailure.RACED && requests.size() > 1) {
            requests.forEach(request -> request.alone = true);
            putBack(requests);
        } else if (kind == SqlFailure.RACED || kind == SqlFailure.BLOCKED) {
            String delayReason = String.valueOf(
                    kind.report("it conflicted with other writers", failure).getMessage());
            requests.forEach(request -> request.postpone(delayReason));
            putBack(requests);
        } else {
            fail(requests, kind.report("The database refused the operation", failure));
        }
    }

    private void putBack(List<StoreRequest<?>> requests) {
        if (!requests.isEmpty()) {
            queue.putBack(requests.stream()
                    .filter(request -> !request.future.isDone() && !reroute(request))
                    .toList());
        }
    }

    /** Fails the requests that are late. It does so on other threads, because a caller's callback might block. */
    private void watch() {
        List<StoreRequest<?>> overdue = queue.removeOverdue(System.nanoTime());
        if (!overdue.isEmpty()) {
            String defaultReason =
                    connecting ? "the data source gave no connection" : "the database is slow or unreachable";
            inBackground(() -> overdue.forEach(request -> failTimedOut(request, defaultReason)));
        }
        SentBatch current = inFlight.get();
        if (current == null) {
            return;
        }
        long now = System.nanoTime();
        List<StoreRequest<?>> late = current.requests().stream()
                .filter(request -> now - request.submittedAt >= timeout.toNanos() && !request.future.isDone())
                .toList();
        if (!late.isEmpty()) {
            SQLException timedOut = new SQLException("no answer within " + timeout.toMillis() + " ms");
            inBackground(() -> failUnconfirmed(late, "The database did not confirm the operation", timedOut));
        }
        // The socket's own timeout covers a read that hangs, but not a write.
        if (now - current.sentAt() >= timeout.toNanos() + TICK_NANOS && inFlight.compareAndSet(current, null)) {
            inBackground(current.session()::abort);
        }
    }

    private void inBackground(Runnable work) {
        try {
            background.execute(work);
        } catch (RejectedExecutionException closing) {
            work.run();
        }
    }

    private static void failTimedOut(StoreRequest<?> request, String defaultReason) {
        String reason = request.delayReason == null ? defaultReason : request.delayReason;
        request.future.completeExceptionally(
                new StoreException(Kind.NOT_APPLIED, "The operation timed out and was not applied: " + reason));
    }

    private static void failUnconfirmed(List<StoreRequest<?>> requests, String what, Throwable cause) {
        for (StoreRequest<?> request : requests) {
            SqlFailure kind = request.purpose == StoreRequest.Purpose.READ ? SqlFailure.REFUSED : SqlFailure.UNKNOWN;
            request.future.completeExceptionally(kind.report(what, cause));
        }
    }

    private static void fail(List<StoreRequest<?>> requests, StoreException failure) {
        requests.forEach(request -> request.future.completeExceptionally(failure));
    }

    /** Refuses new requests, lets the others end within their timeout, and returns the connection. */
    @Override
    public void close() {
        queue.close();
        if (!Thread.currentThread().equals(thread)) {
            try {
                thread.join(timeout.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
