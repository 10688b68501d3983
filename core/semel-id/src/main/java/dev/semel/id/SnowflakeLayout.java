package dev.semel.id;

import dev.semel.id.internal.snowflake.BitLayout;
import dev.semel.internal.Checks;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * How a Snowflake ID's bits are divided: from the top, milliseconds since an epoch, data centre, worker and
 * sequence. The sign bit is never used. Immutable.
 */
public final class SnowflakeLayout {
    /** The fields of a decoded ID. */
    public record Parts(Instant time, int dataCentre, int worker, int sequence) {}

    /** The IDs from {@code first} to {@code last}, both included, as SQL's {@code BETWEEN} takes them. */
    public record Range(long first, long last) {}

    private static final Instant MAX_EPOCH = Instant.parse("9999-12-31T23:59:59.999Z");
    private static final SnowflakeLayout CLASSIC = of(Instant.parse("2025-01-01T00:00:00Z"), 41, 5, 5, 12);

    final BitLayout bits;

    SnowflakeLayout(BitLayout bits) {
        this.bits = bits;
    }

    /** Returns the default: 41 bits of time since 2025, 5 of data centre, 5 of worker and 12 of sequence. */
    public static SnowflakeLayout classic() {
        return CLASSIC;
    }

    /** Returns the classic layout with Twitter's epoch, 1288834974657. */
    public static SnowflakeLayout twitter() {
        return CLASSIC.withEpoch(Instant.ofEpochMilli(1_288_834_974_657L));
    }

    /** Returns the classic layout with Discord's epoch, 1420070400000. */
    public static SnowflakeLayout discord() {
        return CLASSIC.withEpoch(Instant.ofEpochMilli(1_420_070_400_000L));
    }

    /**
     * Returns a layout of 53 bits, which a JavaScript number holds exactly: 41 of time since 2025, 5 of worker and 7
     * of sequence. That is 32 slots of 128 IDs a millisecond each.
     */
    public static SnowflakeLayout javaScript() {
        return of(CLASSIC.epoch(), 41, 0, 5, 7);
    }

    /**
     * Returns a custom layout of at most 63 bits.
     *
     * @param epoch from 1970 on; a fraction of a millisecond is dropped
     * @param timeBits 30 to 42
     * @param dataCentreBits 0 to 8
     * @param workerBits 0 to 16
     * @param sequenceBits 1 to 20
     * @throws IllegalArgumentException if a value is out of range
     */
    public static SnowflakeLayout of(
            Instant epoch, int timeBits, int dataCentreBits, int workerBits, int sequenceBits) {
        BitLayout bits = new BitLayout(
                Checks.within("epoch", epoch, Instant.EPOCH, MAX_EPOCH).toEpochMilli(),
                Checks.within("timeBits", timeBits, 30, 42),
                Checks.within("dataCentreBits", dataCentreBits, 0, 8),
                Checks.within("workerBits", workerBits, 0, 16),
                Checks.within("sequenceBits", sequenceBits, 1, 20));
        Checks.within("sum of the bits", timeBits + bits.timeShift(), 31, 63);
        return new SnowflakeLayout(bits);
    }

    /** Returns this layout with another epoch. */
    public SnowflakeLayout withEpoch(Instant epoch) {
        return of(epoch, bits.timeBits(), bits.dataCentreBits(), bits.workerBits(), bits.sequenceBits());
    }

    /** Returns the time from which IDs count. */
    public Instant epoch() {
        return bits.timeOf(0);
    }

    /** Returns the last millisecond that an ID can carry. */
    public Instant lastTime() {
        return bits.timeOf(bits.lastTick());
    }

    /**
     * Splits an ID into its fields.
     *
     * @throws IllegalArgumentException if it is negative or has more bits than this layout
     */
    public Parts decode(long id) {
        Checks.within("ID", id, 0L, lastIdOf(bits.lastTick()));
        int slot = (int) (id >>> bits.sequenceBits()) & (bits.slots() - 1);
        int sequence = (int) id & (bits.sequences() - 1);
        return new Parts(bits.timeOf(id >>> bits.timeShift()), slot / bits.workers(), slot % bits.workers(), sequence);
    }

    /**
     * Returns the IDs with a time from the millisecond of {@code from} to that of {@code to}, both included. Times
     * before the epoch and after {@link #lastTime()} are cut off.
     *
     * @throws IllegalArgumentException if that leaves no time
     */
    public Range range(Instant from, Instant to) {
        Instant first = from.isBefore(epoch()) ? epoch() : from;
        Instant last = to.isAfter(lastTime()) ? lastTime() : to;
        if (from.isAfter(to)
                || to.isBefore(epoch())
                || !from.isBefore(lastTime().plusMillis(1))) {
            throw new IllegalArgumentException("No ID has a time from " + from + " to " + to
                    + ". Give the earlier time first; this layout runs from " + epoch() + " to " + lastTime() + ".");
        }
        long firstId = bits.tickOf(first.toEpochMilli()) << bits.timeShift();
        return new Range(firstId, lastIdOf(bits.tickOf(last.toEpochMilli())));
    }

    private long lastIdOf(long tick) {
        return tick << bits.timeShift() | ((1L << bits.timeShift()) - 1);
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SnowflakeLayout that && bits.equals(that.bits);
    }

    @Override
    public int hashCode() {
        return bits.hashCode();
    }

    @Override
    public String toString() {
        return bits.toString();
    }
}
