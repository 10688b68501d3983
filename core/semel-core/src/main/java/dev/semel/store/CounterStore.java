package dev.semel.store;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * Named 64-bit counters, exact over their whole range. A name is 1 to 255 bytes of UTF-8, compared as bytes. A change
 * commits on its own, even if the calling thread is in a transaction.
 */
public interface CounterStore {

    /** A counter, as a listing shows it. */
    record Counter(String name, long value) {}

    /** Creates the counter with {@code value} unless it exists, and returns the value that it then has. */
    CompletionStage<Long> initialize(String name, long value);

    /**
     * Adds a positive amount to the counter, which starts at 0, and returns the sum. A resent command may add twice,
     * which leaves a gap but never gives two callers one range. An overflow fails as not applied.
     */
    CompletionStage<Long> add(String name, long amount);

    /** Lists the counters in any order, possibly some twice. Paged as {@link Store#listUnfinished} is. */
    CompletionStage<Page<Counter>> list(@Nullable String cursor, int limit);

    /**
     * Raises the counter to at least {@code value}, and returns the value that it then has. The default is built on
     * {@link #add}, so a resent or concurrent call can leave a gap.
     */
    default CompletionStage<Long> raise(String name, long value) {
        return initialize(name, value).thenCompose(current -> {
            if (current >= value) {
                return CompletableFuture.completedFuture(current);
            }
            // From a negative value, the distance may not fit in a long.
            long distance = value - current;
            return add(name, distance > 0 ? distance : Long.MAX_VALUE).thenCompose(sum -> raise(name, value));
        });
    }
}
