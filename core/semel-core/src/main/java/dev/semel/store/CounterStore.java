package dev.semel.store;

import java.util.concurrent.CompletionStage;

/**
 * Named 64-bit counters, exact over their whole range. A name is 1 to 255 bytes of UTF-8, compared as bytes. A change
 * commits by itself, whatever transaction the calling thread is in.
 */
public interface CounterStore {

    /** Creates the counter with {@code value} unless it exists, and returns the value that it then has. */
    CompletionStage<Long> initialize(String name, long value);

    /**
     * Adds a positive amount to the counter, which starts at 0, and returns the sum. A resent command may add twice,
     * which leaves a gap but never gives two callers one range. An overflow fails as not applied.
     */
    CompletionStage<Long> add(String name, long amount);
}
