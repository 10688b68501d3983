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
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/**
 * A holder's picture of its record, and the one way to change it: write under the last stamp seen, and after anything
 * but a clear yes, read the record and decide again. That makes a lost reply, a resent command and a late arrival all
 * harmless. {@link LeaseHolder} sees to it that only one change is under way at a time.
 */
final class HeldRecord {
    private static final int MOST_ROUNDS = 3;

    /** Stands for the stamp that a deletion leaves. No write has it. */
    private static final long ABSENT = 0;

    private final StoreClient node;
    private final RecordId id;
    private final HolderRole role;
    private final long firstStamp;
    private volatile long stamp;
    private volatile RecordData contents;
    private volatile boolean unsure;
    private volatile boolean gone;

    HeldRecord(StoreClient node, RecordId id, HolderRole role, long stamp, RecordData contents) {
        this.node = node;
        this.id = id;
        this.role = role;
        this.firstStamp = stamp;
        this.stamp = stamp;
        this.contents = contents;
    }

    long stamp() {
        return stamp;
    }

    RecordData contents() {
        return contents;
    }

    /** Whether the record has passed out of this holder's hands, by its own write or another's. */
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
    CompletableFuture<Boolean> tryTo(Transition transition, Set<Long> sent, Duration limit) {
        return tryTo(transition, sent, limit, MOST_ROUNDS);
    }

    /** Reads the record again if the fate of a write is unknown. */
    CompletableFuture<?> refresh() {
        return unsure ? reread() : CompletableFuture.completedFuture(null);
    }

    /** Notes a write that the store took. */
    void wrote(Write write, RecordData written) {
        stamp = write.stamp();
        contents = written;
        gone = write.completed() || !role.isMine().test(written);
    }

    /** Notes that the picture may be out of date. */
    void doubtPicture() {
        unsure = true;
    }

    private CompletableFuture<Boolean> tryTo(Transition transition, Set<Long> sent, Duration limit, int rounds) {
        if (unsure) {
            return reread().thenCompose(found ->
                    sent.contains(found.map(entry -> entry.stored().stamp()).orElse(ABSENT))
                            ? CompletableFuture.completedFuture(true)
                            : tryTo(transition, sent, limit, rounds));
        }
        if (gone) {
            return CompletableFuture.completedFuture(false);
        }
        if (rounds == 0) {
            return CompletableFuture.failedFuture(
                    new StoreException(StoreException.Kind.NOT_APPLIED, "Another writer has the record locked"));
        }
        return send(transition.apply(contents), sent, limit)
                .whenComplete((applied, failure) ->
                        unsure = failure == null ? !applied : Stages.kindOf(failure) == StoreException.Kind.UNKNOWN)
                .thenCompose(applied ->
                        applied ? CompletableFuture.completedFuture(true) : tryTo(transition, sent, limit, rounds - 1));
    }

    private CompletableFuture<Boolean> send(Change change, Set<Long> sent, Duration limit) {
        if (change instanceof Change.Put put) {
            Write write = put.toWrite(id);
            sent.add(write.stamp());
            return node.replace(stamp, write, limit).thenApply(applied -> {
                if (applied) {
                    wrote(write, put.contents());
                }
                return applied;
            });
        }
        if (change instanceof Change.Delete) {
            sent.add(ABSENT);
            return node.remove(id, stamp).thenApply(applied -> gone = applied);
        }
        return CompletableFuture.completedFuture(true);
    }

    private CompletableFuture<Optional<DecodedRecord>> reread() {
        return node.readIfReadable(id).thenApply(found -> {
            if (found.isPresent() && role.holds(found.get())) {
                stamp = found.get().stored().stamp();
                // A late copy of the claim makes the record afresh, without the step that this holder may be in.
                contents = stamp == firstStamp ? contents : found.get().contents();
            } else {
                gone = true;
            }
            unsure = false;
            return found;
        });
    }
}
