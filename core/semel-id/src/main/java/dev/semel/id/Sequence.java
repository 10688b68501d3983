package dev.semel.id;

import static java.util.Objects.requireNonNull;

import dev.semel.id.internal.IdSettings;
import dev.semel.id.internal.sequence.SegmentAllocator;
import dev.semel.id.internal.sequence.SegmentSizes;
import dev.semel.id.internal.sequence.SequenceCounter;
import dev.semel.id.internal.sequence.SequenceCounter.NumberRange;
import dev.semel.internal.Checks;
import dev.semel.store.Store;
import java.time.Duration;

/**
 * Issues positive numbers from one counter in a store. They are unique among all sequences of that name and namespace
 * for as long as the store loses no write. There can be gaps. Thread-safe, and needs no closing.
 *
 * <pre>{@code
 * Sequence orders = Sequence.builder(store, "orders").build();
 * long number = orders.next();
 * }</pre>
 *
 * <p>By default numbers come from segments that are fetched ahead in the background. A call then takes no lock, numbers
 * rise within each thread, and a short store outage goes unnoticed. {@link Builder#strict()} gives one order across all
 * threads and nodes, and costs one round trip for each call.
 */
public final class Sequence {
    /** A thread reserves one spare number for this many that it has used, which limits what it can waste. */
    private static final int USED_PER_SPARE = 256;

    private static final int MAX_THREAD_BATCH = 1024;

    private final SequenceCounter counter;
    private final SegmentAllocator segments;
    private final boolean strict;

    @SuppressWarnings("ThreadLocalUsage") // Each sequence has its own batches.
    private final ThreadLocal<ThreadBatch> batches = ThreadLocal.withInitial(ThreadBatch::new);

    private Sequence(SequenceCounter counter, SegmentSizes sizes, Duration maxWait) {
        this.counter = counter;
        this.segments = new SegmentAllocator(counter, sizes, maxWait);
        this.strict = !sizes.fetchesAhead();
    }

    /**
     * Returns a builder of a sequence whose counter is in {@code store}.
     *
     * @param name 1 to 100 bytes
     */
    public static Builder builder(Store store, String name) {
        return new Builder(requireNonNull(store, "store"), IdSettings.name("name", name));
    }

    /**
     * Issues a number. It stays used if the caller's transaction rolls back.
     *
     * @throws IdException if no number is in reserve and the store supplies none within {@link Builder#maxWait}; if
     *     the counter is at its end; and on every call once the counter has been seen to go backwards
     */
    public long next() {
        counter.requireNotRewound();
        if (strict) {
            return segments.take(1).first();
        }
        ThreadBatch batch = batches.get();
        if (batch.next < segments.floor()) {
            // The rest of an older segment is dropped, so that a thread that was idle issues no old numbers.
            batch.left = 0;
            batch.used = 0;
        }
        if (batch.left == 0) {
            NumberRange numbers = segments.take(Math.min(MAX_THREAD_BATCH, 1 + batch.used / USED_PER_SPARE));
            batch.next = numbers.first();
            batch.left = numbers.size();
            batch.used += numbers.size();
        }
        batch.left--;
        return batch.next++;
    }

    /** The numbers that one thread has reserved, so that busy threads do not contend for one cache line. */
    private static final class ThreadBatch {
        long next;
        long left;
        long used;
    }

    /** Sets up a {@link Sequence}. A value out of range causes an {@link IllegalArgumentException}. */
    public static final class Builder {
        private static final long MAX_SEGMENT_SIZE = 1_000_000_000;

        private final Store store;
        private final String name;
        private String namespace = IdSettings.DEFAULT_NAMESPACE;
        private long startAt = 1;
        private SegmentSizes sizes = new SegmentSizes(100, 10_000_000);
        private Duration maxWait = IdSettings.DEFAULT_MAX_WAIT;

        private Builder(Store store, String name) {
            this.store = store;
            this.name = name;
        }

        /** Separates applications that share a store: 1 to 100 bytes, {@code default} by default. */
        public Builder namespace(String namespace) {
            this.namespace = IdSettings.name("namespace", namespace);
            return this;
        }

        /**
         * Sets the lowest number to issue, 1 by default. A lower counter is raised; a higher one is not changed. Nodes
         * that raise an existing counter at the same moment may leave a gap.
         */
        public Builder startAt(long first) {
            this.startAt = Checks.within("startAt", first, 1L, Long.MAX_VALUE);
            return this;
        }

        /**
         * Fetches nothing ahead, so that each number is greater than every number that any strict sequence on the
         * counter returned before the call began. Calls that wait together share one round trip. Replaces {@link
         * #segmentSize}.
         */
        public Builder strict() {
            this.sizes = SegmentSizes.STRICT;
            return this;
        }

        /**
         * Sets the limits of a segment's size: 1 to 1,000,000,000, by default 100 and 10,000,000. Within them, a
         * segment holds about ten seconds of demand. It exceeds {@code max} only if more calls than that are waiting.
         * A restart leaves a gap of up to two segments. Replaces {@link #strict()}.
         */
        public Builder segmentSize(long min, long max) {
            Checks.within("minimum segment size", min, 1L, MAX_SEGMENT_SIZE);
            this.sizes = new SegmentSizes(min, Checks.within("maximum segment size", max, min, MAX_SEGMENT_SIZE));
            return this;
        }

        /** Sets how long a call may wait for the store: 1 millisecond to 10 minutes, 5 seconds by default. */
        public Builder maxWait(Duration maxWait) {
            this.maxWait = IdSettings.maxWait(maxWait);
            return this;
        }

        /**
         * Creates the counter if it is new. The first segment is fetched by the first call.
         *
         * @throws IdException if the store fails
         */
        public Sequence build() {
            return new Sequence(new SequenceCounter(store.counters(), namespace, name, startAt - 1), sizes, maxWait);
        }
    }
}
