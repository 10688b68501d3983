package dev.semel.internal.lease;

import dev.semel.StoreUnavailableException;
import dev.semel.internal.Text;
import dev.semel.internal.record.Tokens;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.Scheduler;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.LeaseStore;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/** The lease of a named lock that this node has taken. It is renewed until it is released or lost. Thread-safe. */
public final class LockLease {
    private enum Status {
        HELD,
        LOST,
        RELEASED
    }

    private final StoreClient store;
    private final Scheduler scheduler;
    private final String name;
    private final String storedName;
    private final Duration term;
    private final Runnable onEnd;
    private final long holder = Tokens.next();
    private final AtomicReference<Status> status = new AtomicReference<>(Status.HELD);
    private final CompletableFuture<@Nullable Void> lost = new CompletableFuture<>();
    private volatile long token;
    private volatile @Nullable Future<?> renewal;
    private volatile @Nullable Future<?> expiry;

    /** When the last write that the store confirmed was sent. The store's term began no earlier. */
    private volatile long renewedAt;

    private LockLease(Engine engine, String name, Duration term, Runnable onEnd) {
        this.store = engine.store();
        this.scheduler = engine.scheduler();
        this.name = name;
        this.storedName = "lock:" + engine.namespace().length() + ":" + engine.namespace() + ":" + name;
        this.term = term;
        this.onEnd = onEnd;
        this.renewedAt = scheduler.nanoTime();
    }

    /** Takes the lock if it is free. If so, {@code onEnd} runs when it is lost and when it has been released. */
    static Optional<LockLease> tryAcquire(Engine engine, String name, Duration term, Runnable onEnd) {
        engine.checkOpen();
        return new LockLease(engine, name, term, onEnd).acquire();
    }

    public long token() {
        return token;
    }

    public boolean isHeld() {
        if (nanosLeft() <= 0) {
            lose();
        }
        return status.get() == Status.HELD;
    }

    public CompletionStage<@Nullable Void> lost() {
        return lost.minimalCompletionStage();
    }

    public void release() {
        if (status.getAndSet(Status.RELEASED) != Status.RELEASED) {
            // A timer that is set just now finds the lock released, and does nothing.
            cancel(renewal);
            cancel(expiry);
            try {
                store.call(() -> store.direct().leases().release(storedName, holder));
            } catch (StoreUnavailableException e) {
                Events.LOG.warn("Lock {} stays taken until its lease runs out. {}", Text.quote(name), e.getMessage());
            } finally {
                onEnd.run();
            }
        }
    }

    private static void cancel(@Nullable Future<?> timer) {
        if (timer != null) {
            timer.cancel(false);
        }
    }

    private Optional<LockLease> acquire() {
        LeaseStore leases = store.direct().leases();
        CompletableFuture<Optional<LeaseStore.Grant>> answer =
                Stages.start(() -> leases.acquire(storedName, holder, term));
        try {
            return store.call(() -> answer).map(grant -> {
                token = grant.token();
                scheduleRenewal();
                watchForExpiry();
                return this;
            });
        } catch (StoreUnavailableException e) {
            // It may have been taken all the same. If the release fails too, it is free again after one term.
            answer.whenComplete((late, failure) -> leases.release(storedName, holder));
            throw e;
        }
    }

    private void scheduleRenewal() {
        renewal = scheduler.after(term.dividedBy(3).minusNanos(scheduler.nanoTime() - renewedAt), this::renew);
    }

    private void renew() {
        if (!isHeld()) {
            return;
        }
        long sentAt = scheduler.nanoTime();
        // A renewal that hangs must leave time for another.
        store.send(term.dividedBy(3), () -> store.direct().leases().renew(storedName, holder, token, term, 0))
                .whenComplete((renewed, failure) -> {
                    if (failure != null) {
                        scheduler.after(term.dividedBy(20), this::renew);
                    } else if (renewed) {
                        renewedAt = sentAt;
                        scheduleRenewal();
                    } else {
                        lose();
                    }
                });
    }

    private void watchForExpiry() {
        if (isHeld()) {
            expiry = scheduler.after(Duration.ofNanos(nanosLeft()), this::watchForExpiry);
        }
    }

    /** The last tenth of the term is not used: clocks run at different speeds, and the holder needs time to stop. */
    private long nanosLeft() {
        return term.toNanos() / 10 * 9 - (scheduler.nanoTime() - renewedAt);
    }

    private void lose() {
        if (status.compareAndSet(Status.HELD, Status.LOST)) {
            onEnd.run();
            scheduler.background().execute(() -> {
                Events.LOG.warn("Lock {} with fencing token {} was lost", Text.quote(name), token);
                lost.complete(null);
            });
        }
    }
}
