package dev.semel.jdbc.internal.batch;

import dev.semel.internal.Causes;
import dev.semel.internal.DaemonThreads;
import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.Sql;
import dev.semel.jdbc.internal.sql.SqlFailure;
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
 * One thread and one connection that carry a store's operations to the database.
 *
 * <p>The thread sends whatever is waiting as one batch, so callers share statements and commits under load and a lone
 * caller waits for nobody. A batch that the database refuses is tried again task by task, so that a bad write fails
 * alone. A task that meets a lock steps aside and comes back, and the others go on.
 *
 * <p>A watchdog bounds every task, whatever the thread is stuck in. A task still queued after two thirds of the
 * time-out fails as not applied and is never sent. One that was sent fails as unknown at the time-out.
 */
public final class RequestWorker implements AutoCloseable {
    private static final long TICK_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The longest that a large task waits for a connection of its own. */
    private static final long MAX_DETOUR_NANOS = TimeUnit.SECONDS.toNanos(1);

    private record Flight(List<StoreRequest<?>> tasks, Session session, long sentAt) {}

    private final DatabaseTraits dialect;
    private final BatchProtocol protocol;
    private final Durability durability;
    private final Duration timeout;
    private final RequestQueue backlog;
    private final WorkerConnection borrower;
    private final ExecutorService background;
    private final ScheduledExecutorService watchdog;
    private final Thread thread;
    private final AtomicReference<@Nullable Flight> flight = new AtomicReference<>();
    private volatile boolean connecting;
    private volatile @Nullable RequestWorker forLarge;
    private volatile @Nullable RequestWorker fallback;

    RequestWorker(String name, SessionFactory connector, WorkerConnection.Terms terms) {
        this.dialect = connector.dialect();
        this.protocol = connector.protocol();
        this.durability = connector.durability();
        this.timeout = connector.timeout();
        this.backlog = new RequestQueue(timeout.toNanos() / 3 * 2);
        this.background = Executors.newCachedThreadPool(DaemonThreads.named(name + "-background"));
        this.borrower = new WorkerConnection(connector::open, background, terms, timeout);
        this.watchdog = Executors.newSingleThreadScheduledExecutor(DaemonThreads.named(name + "-watchdog"));
        this.thread = DaemonThreads.create(name, this::run);
        watchdog.scheduleWithFixedDelay(this::watch, TICK_NANOS, TICK_NANOS, TimeUnit.NANOSECONDS);
        thread.start();
    }

    /** Passes large tasks to another lane, which passes them back if it can get no connection. */
    void sendLargeTo(RequestWorker other) {
        other.fallback = this;
        forLarge = other;
    }

    /** Waits, within the time-out, until the lane has a connection or has failed to get one. */
    void awaitConnection() {
        submit(StoreRequest.Purpose.READ, connection -> true)
                .exceptionally(failure -> false)
                .toCompletableFuture()
                .join();
    }

    public <T> CompletionStage<T> submit(StoreRequest<T> task) {
        if (!divert(task)) {
            backlog.add(task);
        }
        return task.answer;
    }

    private boolean divert(StoreRequest<?> task) {
        RequestWorker other = forLarge;
        if (other == null || task.diverted || !task.isLarge()) {
            return false;
        }
        task.diverted = true;
        other.backlog.add(task);
        return true;
    }

    public <T> CompletionStage<T> submit(StoreRequest.Purpose purpose, Sql.Work<T> work) {
        return submit(new StoreRequest.Solo<>(purpose, work));
    }

    /** For submitted work only, since that runs on the lane's thread. */
    public WorkerConnection borrower() {
        return borrower;
    }

    private void run() {
        try {
            while (!backlog.isDrained()) {
                try {
                    sendNext();
                } catch (InterruptedException e) {
                    // Only close() stops the lane. This came from a caller's continuation, which ran on this thread.
                }
            }
        } finally {
            backlog.close();
            fail(backlog.removeAll(), new StoreException(Kind.NOT_APPLIED, "The store is closed"));
            borrower.close();
            watchdog.shutdown();
            background.shutdown();
        }
    }

    private void sendNext() throws InterruptedException {
        if (borrower.becameSuspect()) {
            backlog.add(new StoreRequest.Solo<>(StoreRequest.Purpose.READ, connection -> {
                durability.check(connection);
                return true;
            }));
        }
        if (!backlog.awaitReady(TICK_NANOS)) {
            borrower.tend();
            return;
        }
        Session session;
        try {
            session = borrower.borrow(TICK_NANOS);
        } catch (ExecutionException e) {
            Throwable cause = Causes.causeOrSelf(e);
            String what = SqlFailure.isFailedCheck(cause)
                    ? "Could not use the database"
                    : "Could not connect to the database";
            passBack(0);
            fail(backlog.removeAll(), SqlFailure.REFUSED.report(what, cause));
            return;
        }
        connecting = session == null;
        if (session == null) {
            passBack(Math.min(timeout.toNanos() / 6, MAX_DETOUR_NANOS));
        } else {
            RequestBatch batch = new RequestBatch(protocol.mixesWrites());
            backlog.fill(batch);
            if (!batch.tasks().isEmpty()) {
                send(batch, session);
            }
        }
    }

    private void passBack(long waitedNanos) {
        RequestWorker other = fallback;
        if (other != null) {
            backlog.removeOlderThan(waitedNanos).forEach(other.backlog::add);
        }
    }

    private void send(RequestBatch batch, Session session) {
        flight.set(new Flight(batch.tasks(), session, System.nanoTime()));
        try {
            durability.checkFiles();
            if (batch.tasks().get(0) instanceof StoreRequest.Solo<?> solo) {
                sendSolo(solo, session);
            } else {
                RequestBatch.Result result = protocol.apply(session.connection(), batch);
                if (!result.written().isEmpty()) {
                    SqlFailure.runAfterWrite(() -> durability.afterCommit(session.connection()));
                }
                flight.set(null);
                if (fallback == null) {
                    noteLeases(batch, result.written());
                }
                putBack(batch.answer(result));
            }
        } catch (SQLException | RuntimeException | Error e) {
            flight.set(null);
            recover(batch.tasks(), e);
        }
    }

    private <T> void sendSolo(StoreRequest.Solo<T> solo, Session session) throws SQLException {
        T result = solo.work.run(session.connection());
        if (solo.purpose != StoreRequest.Purpose.READ) {
            SqlFailure.runAfterWrite(() -> durability.afterCommit(session.connection()));
        }
        flight.set(null);
        solo.answer.complete(result);
    }

    private void noteLeases(RequestBatch batch, Set<RecordId> written) {
        batch.claims().forEach(write -> noteLease(write, written));
        batch.replacements().forEach(replace -> noteLease(replace.write, written));
        batch.removals().stream()
                .map(remove -> remove.id)
                .filter(written::contains)
                .forEach(borrower::leaseEnded);
    }

    private void noteLease(Write write, Set<RecordId> written) {
        Duration term = write.completed() ? Duration.ZERO : write.term();
        if (term != null && written.contains(write.id())) {
            borrower.leaseStarted(write.id(), term);
        }
    }

    private void recover(List<StoreRequest<?>> tasks, Throwable failure) {
        SqlFailure fault = SqlFailure.of(dialect, failure);
        if (fault == SqlFailure.UNKNOWN) {
            durability.commitAbandoned();
            borrower.discard();
            failInDoubt(tasks, "The database did not confirm the operation", failure);
        } else if (fault == SqlFailure.WRONG_SERVER || fault == SqlFailure.NOT_DURABLE) {
            if (fault == SqlFailure.WRONG_SERVER) {
                borrower.evict();
            } else {
                borrower.giveBack();
            }
            fail(tasks, fault.report("Could not use the database", failure));
        } else if (fault != SqlFailure.RACED && tasks.size() > 1) {
            tasks.forEach(task -> task.alone = true);
            putBack(tasks);
        } else if (fault == SqlFailure.RACED || fault == SqlFailure.BLOCKED) {
            String obstacle = String.valueOf(
                    fault.report("other writers were in the way", failure).getMessage());
            tasks.forEach(task -> task.postpone(obstacle));
            putBack(tasks);
        } else {
            fail(tasks, fault.report("The database refused the operation", failure));
        }
    }

    private void putBack(List<StoreRequest<?>> tasks) {
        if (!tasks.isEmpty()) {
            backlog.putBack(tasks.stream()
                    .filter(task -> !task.answer.isDone() && !divert(task))
                    .toList());
        }
    }

    /** Fails what is late. It does so on other threads, because a caller's continuation might block. */
    private void watch() {
        List<StoreRequest<?>> overdue = backlog.removeOverdue(System.nanoTime());
        if (!overdue.isEmpty()) {
            String hindrance =
                    connecting ? "the data source gave no connection" : "the database is slow or unreachable";
            inBackground(() -> overdue.forEach(task -> giveUp(task, hindrance)));
        }
        Flight current = flight.get();
        if (current == null) {
            return;
        }
        long now = System.nanoTime();
        List<StoreRequest<?>> late = current.tasks().stream()
                .filter(task -> now - task.submittedAt >= timeout.toNanos() && !task.answer.isDone())
                .toList();
        if (!late.isEmpty()) {
            SQLException silence = new SQLException("no answer within " + timeout.toMillis() + " ms");
            inBackground(() -> failInDoubt(late, "The database did not confirm the operation", silence));
        }
        // The socket's own time-out covers a read that hangs, but not a write.
        if (now - current.sentAt() >= timeout.toNanos() + TICK_NANOS && flight.compareAndSet(current, null)) {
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

    private static void giveUp(StoreRequest<?> task, String hindrance) {
        String reason = task.obstacle == null ? hindrance : task.obstacle;
        task.answer.completeExceptionally(
                new StoreException(Kind.NOT_APPLIED, "The operation timed out and was not applied: " + reason));
    }

    private static void failInDoubt(List<StoreRequest<?>> tasks, String what, Throwable cause) {
        for (StoreRequest<?> task : tasks) {
            SqlFailure fault = task.purpose == StoreRequest.Purpose.READ ? SqlFailure.REFUSED : SqlFailure.UNKNOWN;
            task.answer.completeExceptionally(fault.report(what, cause));
        }
    }

    private static void fail(List<StoreRequest<?>> tasks, StoreException failure) {
        tasks.forEach(task -> task.answer.completeExceptionally(failure));
    }

    /** Refuses new tasks, lets the others end within their time, and gives the connection back. */
    @Override
    public void close() {
        backlog.close();
        if (!Thread.currentThread().equals(thread)) {
            try {
                thread.join(timeout.toMillis());
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }
}
