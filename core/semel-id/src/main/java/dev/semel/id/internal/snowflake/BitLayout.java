package dev.semel.id.internal.snowflake;

import dev.semel.internal.Checks;
import java.time.Instant;

/**
 * The arithmetic of a Snowflake layout. A <em>tick</em> is a millisecond, counted from the epoch. A <em>slot</em> is a
 * data centre and a worker, read as one number.
 */
public record BitLayout(long epochMillis, int timeBits, int dataCentreBits, int workerBits, int sequenceBits) {
    public long tickOf(long unixMillis) {
        return unixMillis - epochMillis;
    }

    public Instant timeOf(long tick) {
        return Instant.ofEpochMilli(epochMillis + tick);
    }

    public long lastTick() {
        return (1L << timeBits) - 1;
    }

    public int slot(int dataCentre, int worker) {
        return Checks.within("dataCentre", dataCentre, 0, (1 << dataCentreBits) - 1) * workers()
                + Checks.within("worker", worker, 0, workers() - 1);
    }

    public int slots() {
        return 1 << (dataCentreBits + workerBits);
    }

    public int workers() {
        return 1 << workerBits;
    }

    public int sequences() {
        return 1 << sequenceBits;
    }

    public int timeShift() {
        return dataCentreBits + workerBits + sequenceBits;
    }

    long id(long tick, int slot, int sequence) {
        return tick << timeShift() | (long) slot << sequenceBits | sequence;
    }

    /** Returns the four widths as two decimal digits each: 41050512 for the classic layout. */
    int widths() {
        return ((timeBits * 100 + dataCentreBits) * 100 + workerBits) * 100 + sequenceBits;
    }

    static String describe(int widths) {
        return widths / 1_000_000 + "/" + widths / 10_000 % 100 + "/" + widths / 100 % 100 + "/" + widths % 100
                + " bits";
    }

    @Override
    public String toString() {
        return describe(widths()) + " from " + timeOf(0);
    }
}
