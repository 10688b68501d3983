package dev.semel.jdbc.internal.batch;

import dev.semel.jdbc.internal.durability.Durability;
import dev.semel.jdbc.internal.sql.DatabaseTraits;
import dev.semel.jdbc.internal.sql.Session;
import dev.semel.jdbc.internal.sql.SqlFailure;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Sends one batch at a time, on whichever thread has the connection, and decides what a failure means. If the database
 * refuses a batch, each request is tried alone, so that only the bad write fails. A request that meets a lock is tried
 * again later, and the others continue.
 */
final class BatchSender {
    private record SentBatch(List<StoreRequest<?>> requests, Session session, long endsAt) {}

    private final DatabaseTraits dialect;
    private final BatchProtocol protocol;
    private final Durability durability;
    private final Duration timeout;
    private final WorkerConnection heldConnection;
    private final Consumer<List<StoreRequest<?>>> tryAgain;
    private final AtomicReference<@Nullable SentBatch> inFlight = new AtomicReference<>();
    private volatile boolean tracksLeases = true;

    BatchSender(SessionFactory sessions, WorkerConnection heldConnection, Consumer<List<StoreRequest<?>>> tryAgain) {
        this.dialect = sessions.dialect();
        this.protocol = sessions.protocol();
        this.durability = sessions.durability();
        this.timeout = sessions.timeout();
        this.heldConnection = heldConnection;
        this.tryAgain = tryAgain;
    }

    /** Stops keeping the connection for the leases that batches write, because another worker renews them. */
    void ignoreLeases() {
        tracksLeases = false;
    }

    /** Sends the batch within {@code limit}. Returns the task that answers its requests, which needs no connection. */
    Runnable send(RequestBatch batch, Session session, Duration limit) {
        inFlight.set(new SentBatch(batch.requests(), session, System.nanoTime() + limit.toNanos()));
        try {
            session.limitReads(limit);
            durability.checkFiles();
            return batch.requests().get(0) instanceof StoreRequest.Standalone<?> standalone
                    ? sendStandalone(standalone, session)
                    : sendShared(batch, session);
        } catch (SQLException | RuntimeException | Error e) {
            return recover(batch.requests(), e);
        } finally {
            inFlight.set(null);
        }
    }

    private Runnable sendShared(RequestBatch batch, Session session) throws SQLException {
        RequestBatch.Result result = protocol.apply(session.connection(), batch);
        if (!result.written().isEmpty()) {
            SqlFailure.runAfterWrite(() -> durability.afterCommit(session.connection()));
            if (tracksLeases) {
                trackLeases(batch, result.written());
            }
        }
        return () -> {
            try {
                tryAgain.accept(batch.complete(result));
            } catch (RuntimeException | Error e) {
                // Memory may have run out, which must not end the worker.
                failUnconfirmed(batch.requests(), e);
            }
        };
    }

    private <T> Runnable sendStandalone(StoreRequest.Standalone<T> standalone, Session session) throws SQLException {
        T result = standalone.work.run(session.connection());
        if (standalone.purpose != StoreRequest.Purpose.READ) {
            SqlFailure.runAfterWrite(() -> durability.afterCommit(session.connection()));
        }
        return () -> standalone.future.complete(result);
    }

    private void trackLeases(RequestBatch batch, Set<RecordId> written) {
        for (StoreRequest<?> request : batch.requests()) {
            if (request instanceof StoreRequest.Claim claim && batch.writes(claim)) {
                trackLease(claim.write, written);
            } else if (request instanceof StoreRequest.Replace replace) {
                trackLease(replace.write, written);
            } else if (request instanceof StoreRequest.Remove remove && written.contains(remove.id)) {
                heldConnection.leaseEnded(remove.id);
            }
        }
    }

    void trackLease(Write write, Set<RecordId> written) {
        Duration term = write.completed() ? Duration.ZERO : write.term();
        if (term != null && written.contains(write.id())) {
            heldConnection.leaseStarted(write.id(), term);
        }
    }

    private Runnable recover(List<StoreRequest<?>> requests, Throwable failure) {
        SqlFailure kind = SqlFailure.of(dialect, failure);
        if (kind == SqlFailure.UNKNOWN) {
            durability.commitAbandoned();
            heldConnection.discard();
            return () -> failUnconfirmed(requests, failure);
        }
        if (kind == SqlFailure.WRONG_SERVER || kind == SqlFailure.NOT_DURABLE) {
            if (kind == SqlFailure.WRONG_SERVER) {
                heldConnection.evict();
            } else {
                heldConnection.giveBack();
            }
            return () -> fail(requests, kind.report("Could not use the database", failure));
        }
        if (kind != SqlFailure.RACED && requests.size() > 1) {
            requests.forEach(request -> request.alone = true);
        } else if (kind == SqlFailure.RACED || kind == SqlFailure.BLOCKED) {
            String delayReason = String.valueOf(
                    kind.report("it conflicted with other writers", failure).getMessage());
            requests.forEach(request -> request.postpone(delayReason));
        } else {
            return () -> fail(requests, kind.report("The database refused the operation", failure));
        }
        return () -> tryAgain.accept(requests);
    }

    /** Fails the sent requests that are late, and frees a sender that is stuck. Both may block, so others do them. */
    void watch(Executor background, long graceNanos) {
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
            background.execute(() -> failUnconfirmed(late, timedOut));
        }
        // The socket's own timeout covers a read that hangs, but not a write, or an answer that trickles in.
        if (now - current.endsAt() >= graceNanos && inFlight.compareAndSet(current, null)) {
            background.execute(current.session()::abort);
        }
    }

    private static void failUnconfirmed(List<StoreRequest<?>> requests, Throwable cause) {
        for (StoreRequest<?> request : requests) {
            SqlFailure kind = request.purpose == StoreRequest.Purpose.READ ? SqlFailure.REFUSED : SqlFailure.UNKNOWN;
            request.future.completeExceptionally(kind.report("The database did not confirm the operation", cause));
        }
    }

    static void fail(List<StoreRequest<?>> requests, StoreException failure) {
        requests.forEach(request -> request.future.completeExceptionally(failure));
    }
}
