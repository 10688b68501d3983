package dev.semel.id.internal.snowflake;

/**
 * What a slot's holders leave to their successors in the lease's mark: the tick up to which they reserved, and how
 * many of those ticks the last of them handed back unused.
 *
 * <p>A store only ever raises a mark. With the unused ticks in the low bits, handing time back is a raise too, and any
 * later reservation wipes it out. So a clean restart carries on at once in the same slot, and a crash costs no more than
 * the reservation.
 */
record SlotMark(long reserved, long unused) {

    private static final int UNUSED_BITS = 20;
    private static final long MAX_UNUSED = (1L << UNUSED_BITS) - 1;

    static SlotMark decode(long mark) {
        return new SlotMark(mark >>> UNUSED_BITS, mark & MAX_UNUSED);
    }

    /** Handing back less than was unused is always safe. */
    long encode() {
        return reserved << UNUSED_BITS | Math.min(unused, MAX_UNUSED);
    }

    /** The first tick that no holder can have used. */
    long firstFreeTick() {
        return reserved - unused + 1;
    }
}
