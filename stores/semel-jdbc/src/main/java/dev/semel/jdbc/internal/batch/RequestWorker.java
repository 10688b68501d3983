package dev.semel.jdbc.internal.batch;

import dev.semel.internal.Causes;
import dev.semel.internal.DaemonThreads;
import dev.semel.internal.WaitingThread;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.Edit;
import dev.semel.store.StoreException;
import dev.semel.store.StoreException.Kind;
import dev.semel.store.Write;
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
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * One thread and one connection that send a store's requests to the database.
 *
 * <p>The thread sends all waiting requests as one batch, so callers share statements and commits under load. A caller
 * without company, who would only {@linkplain WaitingThread wait} for that thread, sends its small request itself, on
 * the same connection. It never sends another's request and never connects, so the driver's timeout limits its time.
 *
 * <p>A watchdog limits the time of every request, even if the thread is stuck. A request that is still queued after two
 * thirds of the timeout fails as not applied and is never sent. One that was sent fails as unknown at the timeout.
 */
public final class RequestWorker implements AutoCloseable {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The longest that a large request waits for a connection of its own. */
    private static final long MAX_LARGE_WAIT_NANOS = TimeUnit.SECONDS.toNanos(1);

    /** A caller that gives up must drop the connection. With less time than this, any hiccup would cost one. */
    private static final Duration MIN_CALLER_LIMIT = Duration.ofSeconds(1);

    private final boolean remote;
    private final BatchProtocol protocol;
    private final Durability durability;
    private final Duration timeout;
    private final RequestQueue queue;
    private final WorkerConnection heldConnection;
    private final ExecutorService background;
    private final ScheduledExecutorService watchdog;
    private final Thread thread;
    private final BatchSender sender;
    private final ReturningCallers returning = new ReturningCallers();

    /** Held by the thread that uses the connection. */
    private final ReentrantLock sending = new ReentrantLock();

    private volatile boolean connecting;
    private volatile @Nullable RequestWorker largeWorker;
    private volatile @Nullable RequestWorker fallback;

    RequestWorker(String name, SessionFactory sessions, WorkerConnection.HoldPolicy holdPolicy) {
        this.remote = !sessions.dialect().isEmbedded();
        this.protocol = sessions.protocol();
        this.durability = sessions.durability();
        this.timeout = sessions.timeout();
        this.queue = new RequestQueue(timeout.toNanos() / 3 * 2);
        this.background = Executors.newCachedThreadPool(DaemonThreads.named(name + "-background"));
        this.heldConnection = new WorkerConnection(sessions::open, background, holdPolicy, timeout);
        this.sender = new BatchSender(sessions, heldConnection, this::putBack);
        this.watchdog = Executors.newSingleThreadScheduledExecutor(DaemonThreads.named(name + "-watchdog"));
        this.thread = DaemonThreads.create(name, this::run);
        watchdog.scheduleWithFixedDelay(this::watch, TICK_NANOS, TICK_NANOS, TimeUnit.NANOSECONDS);
        thread.start();
    }

    /** Passes large requests to another worker, which passes them back if it cannot get a connection. */
    void sendLargeTo(RequestWorker other) {
        other.fallback = this;
        other.sender.ignoreLeases();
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
            boolean callerSends = remote
                    && request.isSmall()
                    && returning.hasNoCompany()
                    && WaitingThread.borrow(limit -> sendIfAlone(request, limit));
            queue.add(request, !callerSends);
        }
        return request.future;
    }

    /** Runs on the caller's thread. Whatever it does not send, or must send again, is left to the worker's. */
    private void sendIfAlone(StoreRequest<?> request, Duration limit) {
        if (limit.compareTo(MIN_CALLER_LIMIT) >= 0 && !sending.hasQueuedThreads() && sending.tryLock()) {
            try {
                Session session = heldConnection.borrowIfReady();
                if (session != null && protocol.suitsAnyThread(session.connection()) && queue.removeIfAlone(request)) {
                    RequestBatch batch = new RequestBatch(protocol.mixesWrites());
                    batch.offer(request);
                    // Under the lock, so that a worker that is closing finds a request that is put back.
                    send(batch, session, limit.compareTo(timeout) < 0 ? limit : timeout)
                            .run();
                }
            } finally {
                sending.unlock();
            }
        }
        queue.wake();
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
            sender.trackLease(write, Set.of(edit.id()));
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
            sending.lock();
            try {
                BatchSender.fail(queue.removeAll(), new StoreException(Kind.NOT_APPLIED, "The store is closed"));
                heldConnection.close();
            } finally {
                sending.unlock();
            }
            watchdog.shutdown();
            background.shutdown();
        }
    }

    private void sendNext() throws InterruptedException {
        boolean ready = queue.awaitReady(TICK_NANOS);
        Runnable answers = () -> {};
        sending.lock();
        try {
            if (ready) {
                answers = sendWaiting();
            } else {
                heldConnection.maintain();
            }
            if (heldConnection.takeRecheckFlag()) {
                queue.add(new StoreRequest.Standalone<>(StoreRequest.Purpose.READ, 0, connection -> {
                    durability.check(connection);
                    return true;
                }));
            }
        } finally {
            sending.unlock();
        }
        // A caller that is woken now must find the connection free, or it would never send by itself again.
        answers.run();
    }

    private Runnable sendWaiting() throws InterruptedException {
        Session session;
        try {
            session = heldConnection.borrow(TICK_NANOS);
        } catch (ExecutionException e) {
            Throwable cause = Causes.causeOrSelf(e);
            String what = SqlFailure.isFailedCheck(cause)
                    ? "Could not use the database"
                    : "Could not connect to the database";
            returnToFallback(0);
            List<StoreRequest<?>> refused = queue.removeAll();
            return () -> BatchSender.fail(refused, SqlFailure.REFUSED.report(what, cause));
        }
        connecting = session == null;
        if (session == null) {
            returnToFallback(Math.min(timeout.toNanos() / 6, MAX_LARGE_WAIT_NANOS));
            return () -> {};
        }
        awaitReturningCallers();
        RequestBatch batch = new RequestBatch(protocol.mixesWrites());
        queue.fill(batch);
        return batch.requests().isEmpty() ? () -> {} : send(batch, session, timeout);
    }

    private void awaitReturningCallers() throws InterruptedException {
        int waiting = queue.size();
        long nanos = returning.nanosToWait(waiting, System.nanoTime());
        if (nanos > 0) {
            returning.waited(waiting, queue.awaitSize(returning.expected(), nanos));
        }
    }

    private Runnable send(RequestBatch batch, Session session, Duration limit) {
        long start = System.nanoTime();
        Runnable answers = sender.send(batch, session, limit);
        // A file answers too soon for a wait to pay, and a full batch has no room for more.
        int callers =
                remote && !batch.isFull() && fallback == null ? batch.requests().size() : 0;
        returning.expect(callers + queue.size(), callers == 0 ? 0 : System.nanoTime() - start);
        return () -> {
            answers.run();
            returning.answered(System.nanoTime());
        };
    }

    private void returnToFallback(long waitedNanos) {
        RequestWorker other = fallback;
        if (other != null) {
            queue.removeOlderThan(waitedNanos).forEach(other.queue::add);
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
        sender.watch(this::inBackground, TICK_NANOS);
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
