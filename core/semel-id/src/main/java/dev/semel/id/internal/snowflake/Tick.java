package dev.semel.id.internal.snowflake;

import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The IDs of one millisecond, in rising order: the lowest slot's sequences, then the next slot's.
 *
 * <p>If every tick began at sequence 0, a quiet service would issue only multiples of 4,096 and fill one shard. So a
 * tick continues from the low bits at which the last one stopped. After a full tick those are 0, so a busy generator
 * loses nothing.
 */
public final class Tick {
    public static final long NONE_LEFT = -1;

    /** One sequence is skipped at this interval, or a caller that gets every second ID would use half the shards. */
    private static final int TICKS_PER_SKIP = 16;

    private static final long NANOS_PER_TICK = 1_000_000;

    private final BitLayout layout;
    private final long time;
    private final long ordinal;
    private final int[] slots;
    private final long capacity;
    private final long openedAt = System.nanoTime();
    private final long lifetimeNanos;
    private final AtomicLong taken;

    private Tick(BitLayout layout, long time, long ordinal, List<Reservation> reservations, long start) {
        this.layout = layout;
        this.time = time;
        this.ordinal = ordinal;
        this.slots = new int[reservations.size()];
        long shortest = slots.length == 0 ? Long.MIN_VALUE : Long.MAX_VALUE;
        for (int i = 0; i < slots.length; i++) {
            slots[i] = reservations.get(i).slot();
            shortest = Math.min(shortest, reservations.get(i).deadline().nanoTime() - openedAt);
        }
        this.lifetimeNanos = shortest;
        this.capacity = (long) slots.length << layout.sequenceBits();
        this.taken = new AtomicLong(start);
    }

    /** Returns a tick without IDs, before any that can be issued. */
    public static Tick empty(BitLayout layout) {
        return new Tick(layout, 0, 0, List.of(), 0);
    }

    public Tick next(long time, List<Reservation> reservations) {
        int sequences = layout.sequences();
        int shards = Math.min(sequences, Math.max(16, Math.min(sequences / 16, 256)));
        return new Tick(layout, time, ordinal + 1, reservations, nextSequence() & (shards - 1));
    }

    private long nextSequence() {
        if (capacity == 0) {
            // Generators that issue a single ID and exit must spread too.
            return ThreadLocalRandom.current().nextLong();
        }
        long stoppedAt = taken.get();
        return stoppedAt >= capacity ? 0 : stoppedAt + (ordinal % TICKS_PER_SKIP == 0 ? 1 : 0);
    }

    public long take() {
        long index = taken.getAndIncrement();
        if (index >= capacity) {
            return NONE_LEFT;
        }
        return layout.id(time, slots[(int) (index >>> layout.sequenceBits())], (int) index & (layout.sequences() - 1));
    }

    public long time() {
        return time;
    }

    /** Returns whether the leases of this tick's slots are still valid. */
    public boolean isLive(long nanoTime) {
        return nanoTime - openedAt < lifetimeNanos;
    }

    /** Returns whether a real millisecond has passed since this tick began, whatever the wall clock says. */
    public boolean isOver(long nanoTime) {
        return nanoTime - openedAt >= NANOS_PER_TICK;
    }
}
