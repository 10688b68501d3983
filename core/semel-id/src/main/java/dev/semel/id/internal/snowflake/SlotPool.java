package dev.semel.id.internal.snowflake;

import dev.semel.id.IdException;
import dev.semel.id.IdException.Reason;
import dev.semel.id.internal.IdErrors;
import dev.semel.store.Store;
import java.security.SecureRandom;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * The {@code size} slots of a namespace from {@code firstSlot} on, and the search for free ones.
 *
 * <p>The search takes the lowest slots that the node's clock can use. A node whose clock is far ahead makes its
 * slot unusable for the others, who skip it. After a restart that node finds the same slot again, whereas a random
 * choice would block a new slot each time.
 */
public record SlotPool(Store store, String namespace, TickClock clock, Duration term, int firstSlot, int size) {
    /** The version of the names and of {@link SlotMark}'s encoding, stored above the layout's widths. */
    private static final long FORMAT = 1;

    private static final long FORMAT_UNIT = 100_000_000;
    private static final int MAX_BATCH = 64;
    private static final SecureRandom HOLDERS = new SecureRandom();

    /**
     * Leases and reserves {@code count} slots, all or none.
     *
     * @param lost slots that the caller has lost, to be tried first. If the store has forgotten all leases, any
     *     other slot may have a holder who does not know yet.
     */
    List<SlotLease> take(int count, List<Integer> lost) {
        clock.requireWithinLayout(clock.now());
        pinLayout();
        List<SlotLease> taken = new ArrayList<>();
        try {
            search(count, lost, taken);
        } catch (RuntimeException e) {
            taken.forEach(SlotLease::release);
            throw e;
        }
        try {
            long now = clock.now();
            clock.requireWithinLayout(now);
            if (runOnAll(taken, lease -> lease.renew(now)).contains(false)) {
                throw IdErrors.storeTooSlow();
            }
            return taken;
        } catch (RuntimeException e) {
            // A reservation whose answer was lost would keep the slot from every node for a term.
            taken.forEach(lease -> lease.returnUnusedAndRelease(0));
            throw e;
        }
    }

    /** Runs one step of every lease at once, and waits until all have ended, even if one fails. */
    static <T> List<T> runOnAll(List<SlotLease> leases, Function<SlotLease, CompletableFuture<T>> step) {
        List<CompletableFuture<T>> steps = leases.stream().map(step).toList();
        CompletableFuture.allOf(steps.toArray(CompletableFuture<?>[]::new)).join();
        return steps.stream().map(CompletableFuture::join).toList();
    }

    /** The batches double, so a few nodes try only a few slots, and a search of all 1,024 takes 22 round trips. */
    private void search(int count, List<Integer> lost, List<SlotLease> taken) {
        long earliestAhead = Long.MAX_VALUE;
        List<Integer> batch = lost;
        int tried = 0;
        do {
            List<SlotLease> spare = new ArrayList<>();
            for (SlotLease lease : acquire(batch)) {
                boolean ahead = lease.firstTick() - clock.now() > clock.tolerance();
                if (ahead) {
                    earliestAhead = Math.min(earliestAhead, lease.firstTick());
                }
                (ahead || taken.size() == count ? spare : taken).add(lease);
            }
            runOnAll(spare, SlotLease::release);
            int end = Math.min(size, tried + Math.min(tried + count, MAX_BATCH));
            batch = IntStream.range(firstSlot + tried, firstSlot + end).boxed().toList();
            tried = end;
        } while (taken.size() < count && !batch.isEmpty());
        if (taken.size() < count) {
            throw earliestAhead == Long.MAX_VALUE ? noFreeSlot(count) : clock.clockBehind(earliestAhead);
        }
    }

    private List<SlotLease> acquire(List<Integer> slots) {
        List<SlotLease> leases = slots.stream()
                .map(slot -> new SlotLease(store.leases(), name("" + slot), slot, HOLDERS.nextLong(), term))
                .toList();
        try {
            List<Boolean> free = runOnAll(leases, SlotLease::acquire);
            return IntStream.range(0, leases.size())
                    .filter(free::get)
                    .mapToObj(leases::get)
                    .toList();
        } catch (RuntimeException e) {
            // An acquisition whose answer was lost may still have taken its slot.
            leases.forEach(SlotLease::release);
            throw e;
        }
    }

    /** Stores or checks the layout. The epoch is second, so that two different layouts cannot store one half each. */
    private void pinLayout() {
        BitLayout layout = clock.layout();
        long pinned = pin("layout", FORMAT * FORMAT_UNIT + layout.widths());
        if (pinned / FORMAT_UNIT != FORMAT) {
            throw new IdException(
                    Reason.LAYOUT_CHANGED,
                    "Namespace '" + namespace + "' keeps its slots in format " + pinned / FORMAT_UNIT
                            + ", and this version of Semel knows only format " + FORMAT + ". Upgrade Semel.");
        }
        int widths = (int) (pinned % FORMAT_UNIT);
        if (widths != layout.widths()) {
            throw layoutChanged(BitLayout.describe(widths));
        }
        long epoch = pin("epoch", layout.epochMillis());
        if (epoch != layout.epochMillis()) {
            throw layoutChanged("the epoch " + Instant.ofEpochMilli(epoch));
        }
    }

    private long pin(String what, long value) {
        CompletionStage<Long> stored = store.counters().initialize(name(what), value);
        return stored.toCompletableFuture().join();
    }

    private String name(String last) {
        return "snowflake/" + namespace + "/" + last;
    }

    private IdException layoutChanged(String pinned) {
        return new IdException(
                Reason.LAYOUT_CHANGED,
                "Namespace '" + namespace + "' issues IDs with " + pinned + ", and IDs with " + clock.layout()
                        + " could repeat them. Keep the layout, or use another namespace for unrelated IDs.");
    }

    private IdException noFreeSlot(int count) {
        return new IdException(
                Reason.NO_FREE_SLOT,
                "Namespace '" + namespace + "' has " + size + " worker slots, and too few are free for the " + count
                        + " that this generator needs. Close another one, or wait until a dead one's lease expires.");
    }
}
