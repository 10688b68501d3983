package dev.semel.id.internal.uuid;

import dev.semel.id.IdException;
import java.time.Instant;
import java.time.InstantSource;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;

/**
 * Version 7 UUIDs with a dedicated counter (RFC 9562, section 6.2, method 1): 48 bits of time, 16 of counter and 58
 * random. The counter gives the order and the random bits make a UUID hard to guess.
 */
public final class Uuid7 implements Supplier<UUID> {
    private static final int COUNTER_BITS = 16;
    private static final int RANDOM_BITS = 58;
    private static final long VERSION = 0x7000L;
    private static final long VARIANT = 1L << 63;
    /** In the year 6429. From there on {@link UUID#compareTo}, which is signed, would lose the order. */
    private static final long MAX_MILLIS = (1L << 47) - 1;

    private final InstantSource clock;
    /** The last time and counter as one number, so that a full counter carries into the time. */
    private final AtomicLong last = new AtomicLong();

    public Uuid7(InstantSource clock) {
        this.clock = clock;
    }

    @Override
    public UUID get() {
        long now = clock.millis();
        RandomBits random = RandomBits.ofThisThread();
        long stamp = nextStamp(now, random);
        // The version splits off the counter's top 12 bits, and the variant its last 4.
        return new UUID(
                (stamp & ~0xFFFFL) | VERSION | (stamp & 0xFFFF) >>> 4,
                VARIANT | (stamp & 0xF) << RANDOM_BITS | random.next(now) >>> (Long.SIZE - RANDOM_BITS));
    }

    private long nextStamp(long now, RandomBits random) {
        for (long seen = last.get(); seen >>> COUNTER_BITS < now; seen = last.get()) {
            if (now >= MAX_MILLIS) {
                throw new IdException(
                        IdException.Reason.EXHAUSTED,
                        "The clock reads " + Instant.ofEpochMilli(now) + ", too late for a UUID. Set the clock.");
            }
            // A random start in the lower half hides how many were issued and leaves room for 32,768 more.
            long first = now << COUNTER_BITS | random.next(now) >>> (Long.SIZE - COUNTER_BITS + 1);
            if (last.compareAndSet(seen, first)) {
                return first;
            }
        }
        return last.incrementAndGet();
    }
}
