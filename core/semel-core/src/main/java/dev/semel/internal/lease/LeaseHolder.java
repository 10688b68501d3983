package dev.semel.internal.lease;

import dev.semel.internal.record.Change;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Engine;
import dev.semel.internal.runtime.Events;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a record held: renews it until it ends, makes its holder's transitions one after another, and retries
 * each until the store accepts it or the record belongs to another.
 */
public final class LeaseHolder {
    private final Engine engine;
    private final StoreClient store;
    private final RecordId id;
    private final HolderRole role;
    private final HeldRecord record;
    private final AtomicReference<CompletableFuture<?>> lastWrite =
            new AtomicReference<>(CompletableFuture.completedFuture(null));
    private final AtomicReference<@Nullable DelayedWrite> delayed = new AtomicReference<>();
    private volatile long renewedAt;
    private volatile boolean ended;
    private volatile @Nullable Throwable abandonedBy;
    private volatile @Nullable Future<?> nextRenewal;

    /** Starts from a write sent at {@code sentAt} on the scheduler's clock. */
    LeaseHolder(
            Engine engine,
            RecordId id,
            HolderRole role,
            long stamp,
            RecordData data,
            byte[] storedPayload,
            long sentAt) {
        this.store = engine.store();
        this.engine = engine;
        this.id = id;
        this.role = role;
        this.record = new HeldRecord(store, id, (any, now) -> role.holds(now), stamp, data, storedPayload);
        this.renewedAt = sentAt;
    }

    /** The record's id. */
    public RecordId id() {
        return id;
    }

    /** The record as this node last knew it. */
    public RecordData data() {
        return record.data();
    }

    /** Whether the record is known to be held, with half a term or more to go. */
    public boolean isFresh() {
        return !record.isGone()
                && store.scheduler().nanoTime() - renewedAt < role.term().toNanos() / 2;
    }

    /** Whether the record is known to be held, under a term that has not run out or been given up. */
    public boolean isLive() {
        return !record.isGone() && !record.data().progress().phase().hasStopped() && !mayHaveLapsed();
    }

    /** Whether a whole term has passed since the last renewal that the store confirmed. */
    public boolean mayHaveLapsed() {
        return store.scheduler().nanoTime() - renewedAt >= role.term().toNanos();
    }

    /** Renews now. Answers as {@link #write} does. */
    public CompletableFuture<Boolean> renew() {
        return noteRenewal(() -> write(List.of(role.renewal())));
    }

    /**
     * Makes the first of these transitions that the store has room for, after all earlier ones.
     *
     * @return true once it is made, false if the record is no longer this holder's. It fails only if Semel is closed
     *     first, so a caller that cannot wait out an outage sets its own limit.
     */
    public CompletableFuture<Boolean> write(List<Transition> choices) {
        DelayedWrite earlier = delayed.getAndSet(null);
        return earlier != null && earlier.sendWith(choices)
                ? earlier.made()
                : enqueue(CompletableFuture.completedFuture(choices));
    }

    /**
     * Makes a transition as {@link #write} does, but holds it back for up to {@code delay}, so that the next one can
     * share its write. It keeps its place in the order. Each choice must store the record, with a term.
     */
    public CompletableFuture<Boolean> writeWithin(Duration delay, List<Transition> choices) {
        flush();
        CompletableFuture<List<Transition>> toSend = new CompletableFuture<>();
        Future<?> timer = store.scheduler().after(delay, () -> toSend.complete(choices));
        DelayedWrite write = new DelayedWrite(choices, toSend, timer, enqueue(toSend));
        delayed.set(write);
        return write.made();
    }

    /** Sends a transition that is held back, if there is one. */
    public void flush() {
        DelayedWrite earlier = delayed.getAndSet(null);
        if (earlier != null) {
            earlier.sendAlone();
        }
    }

    /** Stops renewing, and makes a last transition as {@link #write} does. */
    public CompletableFuture<Boolean> end(List<Transition> choices) {
        ended = true;
        Future<?> timer = nextRenewal;
        if (timer != null) {
            timer.cancel(false);
        }
        return write(choices);
    }

    /** Keeps this holder's own writes, renewals included, off the record until the pause is closed. */
    public CompletableFuture<Pause> pause() {
        flush();
        CompletableFuture<Pause> paused = new CompletableFuture<>();
        afterEarlierWrites(() -> record.refresh().thenCompose(refreshed -> {
                    Pause pause = new Pause();
                    paused.complete(pause);
                    return pause.closed;
                }))
                .whenComplete((closed, failure) -> {
                    if (failure != null) {
                        paused.completeExceptionally(failure);
                    }
                });
        return paused;
    }

    void startRenewing() {
        scheduleRenewal(untilNextRenewal());
    }

    private CompletableFuture<Boolean> enqueue(CompletableFuture<List<Transition>> toSend) {
        engine.inFlight().enter();
        CompletableFuture<RetryingWrite> writes =
                toSend.thenApply(choices -> new RetryingWrite(engine, id, record, choices));
        CompletableFuture<Boolean> made = afterEarlierWrites(() -> writes.thenCompose(this::start));
        return made.whenComplete((applied, failure) -> engine.inFlight().leave());
    }

    private CompletableFuture<Boolean> start(RetryingWrite write) {
        // A transition relies on the earlier ones: a release after a step whose outcome was lost would free the key.
        Throwable earlier = abandonedBy;
        return earlier == null
                ? write.start().whenComplete((applied, failure) -> abandonedBy = failure)
                : CompletableFuture.failedFuture(earlier);
    }

    private Duration untilNextRenewal() {
        return Duration.ofNanos(
                renewedAt + role.term().toNanos() / 3 - store.scheduler().nanoTime());
    }

    private void scheduleRenewal(Duration delay) {
        if (!ended && !record.isGone()) {
            nextRenewal = store.scheduler()
                    .after(
                            delay,
                            () -> afterEarlierWrites(this::renewOnce).whenComplete((held, failure) -> {
                                if (failure != null) {
                                    Events.LOG.debug(
                                            "A renewal of record {} failed, and will be tried again",
                                            printedId(),
                                            failure);
                                }
                                scheduleRenewal(
                                        failure == null
                                                ? untilNextRenewal()
                                                : role.term().dividedBy(20));
                            }));
        }
    }

    private CompletableFuture<Boolean> renewOnce() {
        if (ended) {
            return CompletableFuture.completedFuture(false);
        }
        // A renewal that hangs must leave time for another.
        Duration third = role.term().dividedBy(3);
        Duration limit = third.compareTo(store.timeout()) < 0 ? third : store.timeout();
        return noteRenewal(() -> record.tryOnce(role.renewal(), new HashSet<>(), limit));
    }

    private CompletableFuture<Boolean> noteRenewal(Supplier<CompletableFuture<Boolean>> renewal) {
        long sentAt = store.scheduler().nanoTime();
        return renewal.get().thenApply(held -> {
            renewedAt = held ? sentAt : renewedAt;
            return held;
        });
    }

    private <V> CompletableFuture<V> afterEarlierWrites(Supplier<CompletableFuture<V>> task) {
        CompletableFuture<@Nullable Void> done = new CompletableFuture<>();
        CompletableFuture<V> result = lastWrite.getAndSet(done).thenCompose(before -> task.get());
        result.whenComplete((value, failure) -> done.complete(null));
        return result;
    }

    private PrintedId printedId() {
        return PrintedId.of(id, record.data());
    }

    /** A time in which the holder may write to the record by other means: inside a database transaction. */
    public final class Pause implements AutoCloseable {
        private final CompletableFuture<@Nullable Void> closed = new CompletableFuture<>();

        private Pause() {}

        /** Whether the record is still this holder's, as far as it knows. */
        public boolean isHeld() {
            return !record.isGone() && abandonedBy == null;
        }

        /** The stamp that a write must quote. */
        public long stamp() {
            return record.stamp();
        }

        /** The write that makes a change under that stamp. */
        public Write toWrite(Change.Put put) {
            return record.toWrite(put);
        }

        /** Notes a write that has been committed. */
        public void wrote(Write write, RecordData written) {
            record.wrote(write, written);
        }

        /** Notes a write that failed, and may have been committed all the same. */
        public void failed() {
            record.markStale();
        }

        @Override
        public void close() {
            closed.complete(null);
        }
    }
}
