package dev.semel.internal.lease;

import dev.semel.internal.record.Change;
import dev.semel.internal.record.DecodedRecord;
import dev.semel.internal.record.RecordData;
import dev.semel.internal.record.Transition;
import dev.semel.internal.runtime.Stages;
import dev.semel.internal.runtime.StoreClient;
import dev.semel.store.RecordId;
import dev.semel.store.StoreException;
import dev.semel.store.Write;
import java.time.Duration;
import java.util.HashSet;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiPredicate;

/**
 * A node's copy of a record, and the one way to change the record: write under the last stamp seen, and unless the store
 * clearly confirms it, read the record and decide again. That makes a lost reply, a resent command and a late arrival
 * all harmless. Only one change may be under way at a time.
 */
public final class HeldRecord {
    private static final int MAX_ROUNDS = 3;

    /** Stands for the stamp that a deletion leaves. No write has it. */
    private static final long ABSENT = 0;

    private final StoreClient store;
    private final RecordId id;

    /** Says, given the stamp and the data of the record, whether it is still this node's to change. */
    private final BiPredicate<Long, RecordData> isHeld;

    private final long firstStamp;
    private volatile long stamp;
    private volatile RecordData data;

    /** The payload that the store has under {@link #stamp}. It may be only the start of {@link #data}'s. */
    private volatile byte[] storedPayload;

    private volatile boolean stale;
    private volatile boolean gone;

    HeldRecord(
            StoreClient store,
            RecordId id,
            BiPredicate<Long, RecordData> isHeld,
            long stamp,
            RecordData data,
            byte[] storedPayload) {
        this.store = store;
        this.id = id;
        this.isHeld = isHeld;
        this.firstStamp = stamp;
        this.stamp = stamp;
        this.data = data;
        this.storedPayload = storedPayload;
    }

    /**
     * Makes one transition without holding the record, as a person's change does.
     *
     * @param rounds how often to try while another writer has the record locked
     * @return true once it is made, false if the record has changed since it was read; fails if the store does
     */
    public static CompletableFuture<Boolean> changeIfUnchanged(
            StoreClient store, DecodedRecord read, Transition transition, int rounds) {
        long stamp = read.stored().stamp();
        return new HeldRecord(
                        store,
                        read.id(),
                        (now, data) -> now == stamp,
                        stamp,
                        read.data(),
                        read.stored().payload())
                .tryOnce(transition, new HashSet<>(), store.timeout(), rounds);
    }

    long stamp() {
        return stamp;
    }

    RecordData data() {
        return data;
    }

    /** Whether the record is no longer this holder's, after its own write or another's. */
    boolean isGone() {
        return gone;
    }

    /**
     * Tries once to make a transition.
     *
     * @param sent the stamps of earlier tries of this transition, to which this try adds its own
     * @param limit how long to wait for the answer to a write
     * @return true once it is made, false if the record is no longer this holder's; fails if the store does
     */
    CompletableFuture<Boolean> tryOnce(Transition transition, Set<Long> sent, Duration limit) {
        return tryOnce(transition, sent, limit, MAX_ROUNDS);
    }

    /** Reads the record again if it is unknown whether a write was applied. */
    CompletableFuture<?> refresh() {
        return stale ? reread() : CompletableFuture.completedFuture(null);
    }

    /** Returns the write that makes a change under {@link #stamp}. */
    Write toWrite(Change.Put put) {
        return put.toWrite(id, storedPayload);
    }

    /** Notes a write that the store took. */
    void wrote(Write write, RecordData written) {
        stamp = write.stamp();
        data = written;
        storedPayload = Objects.requireNonNullElse(write.payload(), storedPayload);
        gone = !isHeld.test(stamp, written);
    }

    /** Notes that this copy may be out of date. */
    void markStale() {
        stale = true;
    }

    private CompletableFuture<Boolean> tryOnce(Transition transition, Set<Long> sent, Duration limit, int rounds) {
        if (stale) {
            return reread().thenCompose(found ->
                    sent.contains(found.map(record -> record.stored().stamp()).orElse(ABSENT))
                            ? CompletableFuture.completedFuture(true)
                            : tryOnce(transition, sent, limit, rounds));
        }
        if (gone) {
            return CompletableFuture.completedFuture(false);
        }
        if (rounds == 0) {
            return CompletableFuture.failedFuture(
                    new StoreException(StoreException.Kind.NOT_APPLIED, "Another writer has the record locked"));
        }
        return send(transition.apply(data), sent, limit)
                .whenComplete((applied, failure) ->
                        stale = failure == null ? !applied : Stages.kindOf(failure) == StoreException.Kind.UNKNOWN)
                .thenCompose(applied -> applied
                        ? CompletableFuture.completedFuture(true)
                        : tryOnce(transition, sent, limit, rounds - 1));
    }

    private CompletableFuture<Boolean> send(Change change, Set<Long> sent, Duration limit) {
        if (change instanceof Change.Put put) {
            Write write = toWrite(put);
            sent.add(write.stamp());
            return store.send(limit, () -> store.replace(stamp, write)).thenApply(applied -> {
                if (applied) {
                    wrote(write, put.data());
                }
                return applied;
            });
        }
        if (change instanceof Change.Delete) {
            sent.add(ABSENT);
            return store.remove(id, stamp).thenApply(applied -> gone = applied);
        }
        return CompletableFuture.completedFuture(true);
    }

    private CompletableFuture<Optional<DecodedRecord>> reread() {
        return store.readIfDecodable(id).thenApply(found -> {
            if (found.isPresent()
                    && isHeld.test(found.get().stored().stamp(), found.get().data())) {
                stamp = found.get().stored().stamp();
                storedPayload = found.get().stored().payload();
                // A late copy of the claim makes the record afresh, without the step that this holder may be in.
                data = stamp == firstStamp ? data : found.get().data();
            } else {
                gone = true;
            }
            stale = false;
            return found;
        });
    }
}
