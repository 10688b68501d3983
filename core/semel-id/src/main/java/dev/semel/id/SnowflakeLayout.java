package dev.semel.id;

import dev.semel.id.internal.IdSettings;
import java.time.Instant;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * How a Snowflake ID's bits are shared out: from the top, milliseconds since an epoch, data centre, worker and
 * sequence. The sign bit is never used. Immutable.
 */
public final class SnowflakeLayout {

    /** What an ID is made of. */
    public record Parts(Instant time, int dataCentre, int worker, int sequence) {}

    /** The IDs from {@code first} to {@code last}, both included, as SQL's {@code BETWEEN} takes them. */
    public record Range(long first, long last) {}

    private static final Instant LATEST_EPOCH = Instant.parse("9999-12-31T23:59:59.999Z");
    private static final SnowflakeLayout CLASSIC = of(Instant.parse("2025-01-01T00:00:00Z"), 41, 5, 5, 12);

    private final long epochMillis;
    private final int timeBits;
    private final int dataCentreBits;
    private final int workerBits;
    private final int sequenceBits;

    private SnowflakeLayout(long epochMillis, int timeBits, int dataCentreBits, int workerBits, int sequenceBits) {
        this.epochMillis = epochMillis;
        this.timeBits = timeBits;
        this.dataCentreBits = dataCentreBits;
        this.workerBits = workerBits;
        this.sequenceBits = sequenceBits;
    }

    /** The default: 41 bits of time from the start of 2025, 5 of data centre, 5 of worker and 12 of sequence. */
    public static SnowflakeLayout classic() {
        return CLASSIC;
    }

    /** The classic bits from Twitter's epoch, 1288834974657. */
    public static SnowflakeLayout twitter() {
        return CLASSIC.withEpoch(Instant.ofEpochMilli(1_288_834_974_657L));
    }

    /** The classic bits from Discord's epoch, 1420070400000. */
    public static SnowflakeLayout discord() {
        return CLASSIC.withEpoch(Instant.ofEpochMilli(1_420_070_400_000L));
    }

    /**
     * 53 bits, which a JavaScript number holds exactly: 41 of time from the start of 2025, 5 of worker and 7 of
     * sequence. That is 32 slots of 128 IDs a millisecond each.
     */
    public static SnowflakeLayout javaScript() {
        return of(CLASSIC.epoch(), 41, 0, 5, 7);
    }

    /**
     * A layout of your own, of at most 63 bits.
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
        SnowflakeLayout layout = new SnowflakeLayout(
                IdSettings.within("epoch", epoch, Instant.EPOCH, LATEST_EPOCH).toEpochMilli(),
                IdSettings.within("timeBits", timeBits, 30, 42),
                IdSettings.within("dataCentreBits", dataCentreBits, 0, 8),
                IdSettings.within("workerBits", workerBits, 0, 16),
                IdSettings.within("sequenceBits", sequenceBits, 1, 20));
        IdSettings.within("The sum of the bits", timeBits + layout.timeShift(), 31, 63);
        return layout;
    }

    /** The same bits, counted from another epoch. */
    public SnowflakeLayout withEpoch(Instant epoch) {
        return of(epoch, timeBits, dataCentreBits, workerBits, sequenceBits);
    }

    /** The time from which IDs count. */
    public Instant epoch() {
        return Instant.ofEpochMilli(epochMillis);
    }

    /** The last millisecond that an ID can carry. */
    public Instant lastTime() {
        return timeOf(lastTick());
    }

    /**
     * Takes an ID apart.
     *
     * @throws IllegalArgumentException if it is negative or has more bits than this layout
     */
    public Parts decode(long id) {
        IdSettings.within("An ID of this layout", id, 0L, lastIdOf(lastTick()));
        int slot = (int) (id >>> sequenceBits) & (slots() - 1);
        return new Parts(timeOf(id >>> timeShift()), slot / workers(), slot % workers(), (int) id & (sequences() - 1));
    }

    /**
     * Every ID that carries a time from the millisecond of {@code from} to that of {@code to}, both included. Times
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
        return new Range(id(tickOf(first.toEpochMilli()), 0, 0), lastIdOf(tickOf(last.toEpochMilli())));
    }

    /** A <em>tick</em> is a millisecond, counted from the epoch. */
    public long tickOf(long unixMillis) {
        return unixMillis - epochMillis;
    }

    public Instant timeOf(long tick) {
        return Instant.ofEpochMilli(epochMillis + tick);
    }

    public long lastTick() {
        return (1L << timeBits) - 1;
    }

    /** A <em>slot</em> is a data centre and a worker, read as one number. */
    int slot(int dataCentre, int worker) {
        return IdSettings.within("dataCentre", dataCentre, 0, (1 << dataCentreBits) - 1) * workers()
                + IdSettings.within("worker", worker, 0, workers() - 1);
    }

    int slots() {
        return 1 << (dataCentreBits + workerBits);
    }

    int workers() {
        return 1 << workerBits;
    }

    public int sequences() {
        return 1 << sequenceBits;
    }

    public long id(long tick, int slot, int sequence) {
        return tick << timeShift() | (long) slot << sequenceBits | sequence;
    }

    /** The four widths as two decimal digits each: 41050512 for the classic layout. */
    public int widths() {
        return ((timeBits * 100 + dataCentreBits) * 100 + workerBits) * 100 + sequenceBits;
    }

    public static String describe(int widths) {
        return widths / 1_000_000 + "/" + widths / 10_000 % 100 + "/" + widths / 100 % 100 + "/" + widths % 100
                + " bits";
    }

    private long lastIdOf(long tick) {
        return id(tick, slots() - 1, sequences() - 1);
    }

    private int timeShift() {
        return dataCentreBits + workerBits + sequenceBits;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof SnowflakeLayout that && epochMillis == that.epochMillis && widths() == that.widths();
    }

    @Override
    public int hashCode() {
        return Objects.hash(epochMillis, widths());
    }

    @Override
    public String toString() {
        return describe(widths()) + " from " + epoch();
    }
}
