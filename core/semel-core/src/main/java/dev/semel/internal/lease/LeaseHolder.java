package dev.semel.internal.lease;

import dev.semel.internal.Threads;
import dev.semel.internal.record.PrintedId;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.Transition;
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
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a record held: renews it until it ends, makes its holder's transitions one after another, and goes on trying
 * each until the store takes it or the record is somebody else's.
 */
public final class LeaseHolder {
    private static final Logger LOG = LoggerFactory.getLogger(LeaseHolder.class);

    private final StoreClient node;
    private final RecordId id;
    private final HolderRole role;
    private final HeldRecord record;
    private final AtomicReference<CompletableFuture<?>> lastTurn =
            new AtomicReference<>(CompletableFuture.completedFuture(null));
    private volatile long renewedAt;
    private volatile boolean ended;
    private volatile @Nullable Throwable givenUp;
    private volatile @Nullable Future<?> nextRenewal;

    /** A hold that began with a write sent at {@code sentAt} on {@link Threads#nanoTime()}. */
    LeaseHolder(StoreClient node, RecordId id, HolderRole role, long stamp, RecordData contents, long sentAt) {
        this.node = node;
        this.id = id;
        this.role = role;
        this.record = new HeldRecord(node, id, role, stamp, contents);
        this.renewedAt = sentAt;
    }

    /** The record's id. */
    public RecordId id() {
        return id;
    }

    /** The record as this node last knew it. */
    public RecordData contents() {
        return record.contents();
    }

    /** Whether the record is known to be held, with half a term or more to go. */
    public boolean isFresh() {
        return !record.isGone() && Threads.nanoTime() - renewedAt < role.term().toNanos() / 2;
    }

    /** Whether the record is known to be held, under a term that has not run out or been given up. */
    public boolean isLive() {
        return !record.isGone() && record.contents().progress().cause().isEmpty() && !mayHaveLapsed();
    }

    /** Whether a whole term has passed since the last renewal that the store confirmed. */
    public boolean mayHaveLapsed() {
        return Threads.nanoTime() - renewedAt >= role.term().toNanos();
    }

    /** Renews now. Answers as {@link #write} does. */
    public CompletableFuture<Boolean> renew() {
        long sentAt = Threads.nanoTime();
        return write(List.of(role.renewal())).thenApply(held -> {
            renewedAt = held ? sentAt : renewedAt;
            return held;
        });
    }

    /**
     * Makes the first of these transitions that the store has room for, after all earlier ones.
     *
     * @return true once it is made, false if the record is no longer this holder's. It fails only if Semel is closed
     *     first, so a caller that cannot wait out an outage sets its own limit.
     */
    public CompletableFuture<Boolean> write(List<Transition> choices) {
        node.enter();
        RetryingWrite write = new RetryingWrite(node, id, record, choices);
        CompletableFuture<Boolean> made = inTurn(() -> {
            // Each transition counts on those before it: to release after a step whose ending was lost would free it.
            Throwable earlier = givenUp;
            return earlier == null
                    ? write.start().whenComplete((applied, failure) -> givenUp = failure)
                    : CompletableFuture.failedFuture(earlier);
        });
        return made.whenComplete((applied, failure) -> node.leave());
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

    /** Keeps this hold's own writes, renewals included, off the record until the pause is closed. */
    public CompletableFuture<Pause> pause() {
        CompletableFuture<Pause> paused = new CompletableFuture<>();
        inTurn(() -> record.refresh().thenCompose(refreshed -> {
                    Pause pause = new Pause();
                    paused.complete(pause);
                    return pause.over;
                }))
                .whenComplete((over, failure) -> {
                    if (failure != null) {
                        paused.completeExceptionally(failure);
                    }
                });
        return paused;
    }

    LeaseHolder startRenewing() {
        scheduleRenewal(untilNextRenewal());
        return this;
    }

    private Duration untilNextRenewal() {
        return Duration.ofNanos(renewedAt + role.term().toNanos() / 3 - Threads.nanoTime());
    }

    private void scheduleRenewal(Duration delay) {
        if (!ended && !record.isGone()) {
            nextRenewal = Threads.after(
                    delay,
                    () -> inTurn(this::renewOnce).whenComplete((held, failure) -> {
                        if (failure != null) {
                            LOG.debug("A renewal of record {} failed, and will be tried again", printedId(), failure);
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
        long sentAt = Threads.nanoTime();
        // A renewal that hangs must leave time for another.
        Duration third = role.term().dividedBy(3);
        Duration limit = third.compareTo(node.timeout()) < 0 ? third : node.timeout();
        return record.tryTo(role.renewal(), new HashSet<>(), limit).thenApply(held -> {
            renewedAt = held ? sentAt : renewedAt;
            return held;
        });
    }

    private <V> CompletableFuture<V> inTurn(Supplier<CompletableFuture<V>> task) {
        CompletableFuture<@Nullable Void> turn = new CompletableFuture<>();
        CompletableFuture<V> result = lastTurn.getAndSet(turn).thenCompose(before -> task.get());
        result.whenComplete((value, failure) -> turn.complete(null));
        return result;
    }

    private PrintedId printedId() {
        return PrintedId.of(id, record.contents());
    }

    /** A time in which the holder may write to the record by other means: inside a database transaction. */
    public final class Pause implements AutoCloseable {
        private final CompletableFuture<@Nullable Void> over = new CompletableFuture<>();

        private Pause() {}

        /** Whether the record is still this holder's, as far as it knows. */
        public boolean isHeld() {
            return !record.isGone() && givenUp == null;
        }

        /** The stamp that a write must quote. */
        public long stamp() {
            return record.stamp();
        }

        /** Notes a write that has been committed. */
        public void wrote(Write write, RecordData written) {
            record.wrote(write, written);
        }

        /** Notes a write that failed, and may have been committed all the same. */
        public void failed() {
            record.doubtPicture();
        }

        @Override
        public void close() {
            over.complete(null);
        }
    }
}
