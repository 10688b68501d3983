package dev.semel.id.internal.sequence;

import dev.semel.id.IdException;
import dev.semel.id.IdException.Reason;
import dev.semel.id.internal.IdErrors;
import dev.semel.store.CounterStore;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/**
 * A sequence's counter in the store. A sequence has one allocation in progress at a time, so answers arrive in order,
 * and one that is not above the last proves that the store has lost a write.
 */
public final class SequenceCounter {
    /** Consecutive numbers: {@code size} of them, from {@code first} on. */
    public record NumberRange(long first, long size) {}

    private final CounterStore store;
    private final String name;
    private final String storedName;
    private volatile long highest;
    private volatile @Nullable IdException wentBack;

    /** Creates the counter in the store, or raises it, so that it is at least {@code floor}. */
    public SequenceCounter(CounterStore store, String namespace, String name, long floor) {
        this.store = store;
        this.name = name;
        // The length keeps ("a/b", "c") and ("a", "b/c") apart.
        this.storedName = "sequence/" + namespace.length() + "/" + namespace + "/" + name;
        try {
            this.highest = store.raise(storedName, floor).toCompletableFuture().join();
        } catch (CompletionException e) {
            throw IdErrors.from(e);
        }
    }

    /** Allocates {@code wanted} numbers, or as many as are left. */
    CompletableFuture<NumberRange> allocate(long wanted) {
        long size = Math.min(wanted, Long.MAX_VALUE - highest);
        if (size == 0) {
            return CompletableFuture.failedFuture(new IdException(
                    Reason.EXHAUSTED, "Sequence '" + name + "' has reached " + Long.MAX_VALUE + ", its last number."));
        }
        return store.add(storedName, size).thenApply(sum -> accept(sum, size)).toCompletableFuture();
    }

    /** Refuses permanently: a counter that passes this node's numbers again may still be below another node's. */
    public void requireNotRewound() {
        IdException refusal = wentBack;
        if (refusal != null) {
            throw IdErrors.from(refusal);
        }
    }

    private NumberRange accept(long sum, long size) {
        if (sum - size < highest && wentBack == null) {
            wentBack = new IdException(
                    Reason.COUNTER_WENT_BACK,
                    "The counter of sequence '" + name + "' went back from " + highest + " to " + (sum - size)
                            + ", so the store has lost writes and numbers could repeat. Stop every node, then start"
                            + " them with startAt above the highest number in use.");
        }
        requireNotRewound();
        highest = sum;
        return new NumberRange(sum - size + 1, size);
    }
}
