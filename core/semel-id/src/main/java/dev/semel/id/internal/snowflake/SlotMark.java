package dev.semel.id.internal.snowflake;

/**
 * The value in a slot lease's mark: the tick up to which its holders have reserved, and how many of those ticks the
 * last holder returned unused.
 *
 * <p>A store can only raise a mark. The unused ticks are in the low bits, so returning them raises the mark too, and
 * any later reservation resets them. So a slot is usable at once after a clean restart, and after a crash as soon as
 * its reservation ends.
 */
record SlotMark(long reserved, long unused) {
    private static final int UNUSED_BITS = 20;
    private static final long MAX_UNUSED = (1L << UNUSED_BITS) - 1;

    static SlotMark decode(long mark) {
        return new SlotMark(mark >>> UNUSED_BITS, mark & MAX_UNUSED);
    }

    /** Limits the unused ticks to what fits. Returning fewer than were unused is always safe. */
    long encode() {
        return reserved << UNUSED_BITS | Math.min(unused, MAX_UNUSED);
    }

    /** Returns the first tick that no holder can have used. */
    long firstFreeTick() {
        return reserved - unused + 1;
    }
}
