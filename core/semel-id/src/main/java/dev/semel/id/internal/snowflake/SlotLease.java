package dev.semel.id.internal.snowflake;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.semel.id.internal.Deadline;
import dev.semel.store.LeaseStore;
import dev.semel.store.LeaseStore.Grant;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/** One holder's lease on one slot, from the attempt to acquire it to its release. One step runs at a time. */
final class SlotLease {
    private final LeaseStore store;
    private final String name;
    private final int slot;
    private final long holder;
    private final Duration term;

    private volatile long token;
    private volatile long firstTick;
    /** The highest tick requested. The store may have recorded it even if its answer never came. */
    private volatile long requested;

    private volatile @Nullable Reservation reservation;

    SlotLease(LeaseStore store, String name, int slot, long holder, Duration term) {
        this.store = store;
        this.name = name;
        this.slot = slot;
        this.holder = holder;
        this.term = term;
    }

    /** Takes the slot, and returns whether it was free. No ID may be issued until a renewal has reserved ticks. */
    CompletableFuture<Boolean> acquire() {
        return store.acquire(name, holder, term)
                .thenApply(grant -> {
                    if (grant.isPresent()) {
                        SlotMark mark = SlotMark.decode(grant.get().mark());
                        token = grant.get().token();
                        firstTick = mark.firstFreeTick();
                        // Only a higher reservation cancels the last holder's unused ticks.
                        requested = mark.reserved() + 1;
                    }
                    return grant.isPresent();
                })
                .toCompletableFuture();
    }

    /** Starts a new term and reserves a term's worth of ticks after {@code now}. Returns whether the slot is kept. */
    CompletableFuture<Boolean> renew(long now) {
        Reservation current = reservation;
        if (current != null && now > current.last()) {
            // After such a gap this process may be one of several restored from a snapshot, all with this holder.
            reservation = null;
            return release().thenApply(freed -> false);
        }
        long last = Math.max(requested, Math.max(now, firstTick) + term.toMillis());
        requested = last;
        // Counted from before the store starts the term, minus a tenth in case the store's clock runs faster.
        Deadline deadline = Deadline.after(term.minus(term.dividedBy(10)));
        return store.renew(name, holder, token, term, new SlotMark(last, 0).encode())
                .thenCompose(kept -> {
                    reservation = kept ? new Reservation(slot, firstTick, last, deadline) : null;
                    // A late copy of the acquisition may have won the slot back under another token.
                    return kept ? completedFuture(true) : release().thenApply(freed -> false);
                })
                .toCompletableFuture();
    }

    /** Marks the ticks after {@code lastUsed} as unused, then releases the slot whether or not that worked. */
    CompletableFuture<Void> returnUnusedAndRelease(long lastUsed) {
        return currentGrant()
                .thenCompose(grant -> grant.isPresent() ? markUnused(grant.get(), lastUsed) : completedFuture(false))
                .exceptionallyCompose(failure -> release().thenCompose(freed -> failedFuture(failure)))
                .thenCompose(marked -> release())
                .toCompletableFuture();
    }

    private CompletionStage<Boolean> markUnused(Grant grant, long lastUsed) {
        long reserved = SlotMark.decode(grant.mark()).reserved();
        long unused = Math.max(0, reserved - Math.max(lastUsed, firstTick - 1));
        return store.renew(name, holder, token, term, new SlotMark(reserved, unused).encode());
    }

    /** Returns the current grant, or empty if the slot has had another holder since this one took it. */
    private CompletionStage<Optional<Grant>> currentGrant() {
        return store.acquire(name, holder, term).thenApply(grant -> grant.filter(held -> held.token() == token));
    }

    CompletableFuture<Void> release() {
        return store.release(name, holder).toCompletableFuture();
    }

    int slot() {
        return slot;
    }

    long firstTick() {
        return firstTick;
    }

    /** Returns what the store last confirmed; empty before the first renewal and once the slot is lost. */
    Optional<Reservation> reservation() {
        return Optional.ofNullable(reservation);
    }

    @Override
    public String toString() {
        return name;
    }
}
